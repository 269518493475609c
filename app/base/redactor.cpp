#include "base/redactor.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace ukebako {
namespace {

// The length of the longest end of `text` that a secret starts with.
std::size_t unfinished_secret(std::string_view text, std::string_view secret) {
  std::size_t length = std::min(text.size(), secret.size() - 1);
  while (length > 0 && !text.ends_with(secret.substr(0, length))) --length;
  return length;
}

}  // namespace

Redactor::Redactor(std::vector<std::string> secrets) : secrets_(std::move(secrets)) {
  std::erase(secrets_, "");
  std::sort(secrets_.begin(), secrets_.end(),
            [](const std::string& a, const std::string& b) { return a.size() > b.size(); });
}

std::string Redactor::feed(std::string_view piece) {
  std::string text = std::move(held_.append(piece));
  std::size_t hold = 0;
  for (const std::string& secret : secrets_) text = replace_all(text, secret, kRedacted);
  for (const std::string& secret : secrets_) hold = std::max(hold, unfinished_secret(text, secret));
  held_ = text.substr(text.size() - hold);
  text.resize(text.size() - hold);
  return text;
}

std::string Redactor::finish() { return std::exchange(held_, {}); }

std::string redact(std::string_view text, std::vector<std::string> secrets) {
  Redactor redactor(std::move(secrets));
  std::string safe = redactor.feed(text);
  return safe += redactor.finish();
}

}  // namespace ukebako
