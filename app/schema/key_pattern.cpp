#include "schema/key_pattern.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <regex>

#include "base/message.h"
#include "schema/keyword.h"

namespace ukebako::schema {
namespace {

constexpr std::size_t kLongestBacktrackedKey = 256;  // std::regex recurses on each character
constexpr std::size_t kCostOfAKeyRead = 8;

// Charges each read to the budget, since backtracking can take exponential time.
class MeteredIterator {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard library's names
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  MeteredIterator() = default;
  MeteredIterator(const char* at, ValidationBudget& budget) : at_(at), budget_(&budget) {}

  const char& operator*() const {
    budget_->spend(kCostOfAKeyRead);
    return *at_;
  }
  MeteredIterator& operator++() {
    ++at_;
    return *this;
  }
  MeteredIterator& operator--() {
    --at_;
    return *this;
  }
  bool operator==(const MeteredIterator& other) const { return at_ == other.at_; }

 private:
  const char* at_ = nullptr;
  ValidationBudget* budget_ = nullptr;
};

// Empty unless the pattern is valid and ASCII: std::regex reads bytes, not characters.
KeyPattern compile_backtracking(const std::string& source) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (!std::ranges::all_of(source, is_ascii) || source.find("\\u") != std::string::npos) return {};
  std::shared_ptr<const std::regex> regex;
  try {
    regex = std::make_shared<const std::regex>(source);
  } catch (const std::regex_error&) {
    return {};
  }
  return [regex](const std::string& key, ValidationBudget& budget) {
    if (key.size() > kLongestBacktrackedKey) {
      throw LimitException(Message("schema.key_too_long",
                                   "a key is longer than the limit of {n} bytes",
                                   kLongestBacktrackedKey));
    }
    return std::regex_search(MeteredIterator(key.data(), budget),
                             MeteredIterator(key.data() + key.size(), budget), *regex);
  };
}

}  // namespace

Result<KeyPattern> compile_key_pattern(const std::string& source) {
  const Result<Pattern> linear = compile_regex(source);
  if (linear) {
    return KeyPattern([matches = *linear](const std::string& key, ValidationBudget& /*budget*/) {
      return matches(key);
    });
  }
  if (KeyPattern backtracking = compile_backtracking(source)) return backtracking;
  return linear.error();
}

}  // namespace ukebako::schema
