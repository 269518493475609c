#include "expressions/long_integers.h"

#include <algorithm>

namespace ukebako::expressions {
namespace {

constexpr std::string_view kMaxSafe = "9007199254740991";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Most bodies have no run of that many digits, and this need not read every byte to see so.
bool has_long_run_of_digits(std::string_view text) {
  for (std::size_t start = 0; start + kMaxSafe.size() <= text.size();) {
    const std::string_view window = text.substr(start, kMaxSafe.size());
    const auto other = std::find_if_not(window.rbegin(), window.rend(), is_digit);
    if (other == window.rend()) return true;
    start += window.rend() - other;
  }
  return false;
}

bool is_long_integer(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const bool is_long =
      number.size() == kMaxSafe.size() ? number > kMaxSafe : number.size() > kMaxSafe.size();
  return is_long && number.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::optional<std::string> quote_long_integers(std::string_view json, std::string_view prefix) {
  if (!has_long_run_of_digits(json)) return std::nullopt;
  std::string quoted;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      for (++i; i < json.size() && json[i] != '"'; ++i) i += json[i] == '\\' ? 1 : 0;
    } else if (json[i] == '-' || is_digit(json[i])) {
      const std::size_t end = std::min(json.find_first_not_of("0123456789+-.eE", i), json.size());
      if (const std::string_view number = json.substr(i, end - i); is_long_integer(number)) {
        quoted.append(json.substr(copied, i - copied));
        quoted.append("\"").append(prefix).append(number).append("\"");
        copied = end;
      }
      i = end - 1;
    }
  }
  if (copied == 0) return std::nullopt;
  return quoted.append(json.substr(copied));
}

}  // namespace ukebako::expressions
