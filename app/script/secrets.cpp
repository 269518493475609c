#include "script/secrets.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/json_view.h"
#include "base/redactor.h"
#include "base/text.h"

namespace ukebako::script {
namespace {

// Stands on both sides of a reference. With nothing between, the pair is the character itself, so
// a sender's text cannot pose as a reference.
constexpr char kSealMark = '\x1A';

}  // namespace

void Secrets::add(const std::string& name, const std::string& secret) {
  if (secret.empty()) return;
  const std::string quoted = json_string(secret);
  const std::string reference = percent_encode(name);
  spellings_.push_back({reference + ":text", secret});
  for (Spelling other : {Spelling{reference + ":url", percent_encode(secret)},
                         Spelling{reference + ":json", quoted.substr(1, quoted.size() - 2)}}) {
    if (other.text != secret) spellings_.push_back(std::move(other));
  }
  std::stable_sort(spellings_.begin(), spellings_.end(), [](const Spelling& a, const Spelling& b) {
    return a.text.size() > b.text.size();
  });
}

std::string Secrets::hide(std::string_view text) const {
  std::string hidden(text);
  for (const Spelling& each : spellings_) hidden = replace_all(hidden, each.text, kRedacted);
  return hidden;
}

std::string Secrets::seal(std::string_view text) const {
  std::string sealed;
  while (!text.empty()) {
    const auto found =
        std::find_if(spellings_.begin(), spellings_.end(),
                     [&](const Spelling& each) { return text.starts_with(each.text); });
    if (found == spellings_.end()) {
      sealed.append(text.front() == kSealMark ? 2 : 1, text.front());
      text.remove_prefix(1);
    } else {
      sealed += kSealMark + found->reference + kSealMark;
      text.remove_prefix(found->text.size());
    }
  }
  return sealed;
}

std::string Secrets::unseal(std::string_view sealed) const {
  std::string text;
  bool is_reference = false;
  for (const std::string_view piece : split(sealed, kSealMark)) {
    if (!is_reference) {
      text += piece;
    } else if (piece.empty()) {
      text += kSealMark;
    } else {
      const auto found =
          std::find_if(spellings_.begin(), spellings_.end(),
                       [&](const Spelling& each) { return each.reference == piece; });
      text += found == spellings_.end() ? kRedacted : found->text;
    }
    is_reference = !is_reference;
  }
  return text;
}

}  // namespace ukebako::script
