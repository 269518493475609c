#include "base/utf8.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "base/message.h"

namespace ukebako {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

// Takes one character off the front, or one byte if no valid character starts there.
std::optional<char32_t> take_character(std::string_view& bytes) {
  const std::string_view start = bytes;
  bytes.remove_prefix(1);
  const auto lead = static_cast<unsigned char>(start.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return lead;
  if (length == 1 || length > 4 || start.size() < length) return std::nullopt;

  char32_t value = lead & (0x7FU >> length);
  for (const char byte : start.substr(1, length - 1)) {
    if (!is_continuation(byte)) return std::nullopt;
    value = value << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLowest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < kLowest.at(length) || value > 0x10FFFF || surrogate) return std::nullopt;
  bytes = start.substr(length);
  return value;
}

// Up to the first byte that starts no character. ASCII is passed a word at a time.
std::size_t valid_length(std::string_view bytes) {
  constexpr std::uint64_t kHighBits = 0x8080'8080'8080'8080;
  for (std::string_view rest = bytes;;) {
    for (std::uint64_t word = 0; rest.size() >= sizeof word; rest.remove_prefix(sizeof word)) {
      std::memcpy(&word, rest.data(), sizeof word);
      if ((word & kHighBits) != 0) break;
    }
    const std::size_t length = bytes.size() - rest.size();
    if (rest.empty() || !take_character(rest)) return length;
  }
}

bool is_terminal_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

bool is_utf8(std::string_view bytes) { return valid_length(bytes) == bytes.size(); }

std::string to_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (;;) {
    const std::size_t length = valid_length(bytes);
    text += bytes.substr(0, length);
    if (length == bytes.size()) return text;
    append_utf8(text, kReplacement);
    bytes.remove_prefix(length + 1);
  }
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) return text.push_back(static_cast<char>(code_point));
  if (code_point >= 0xD800 && code_point <= 0xDFFF) code_point = kReplacement;
  unsigned following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xFF80U >> following | code_point >> (6 * following)));
  while (following-- > 0) {
    text.push_back(static_cast<char>(0x80U | (code_point >> (6 * following) & 0x3FU)));
  }
}

std::string_view utf8_head(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  for (int i = 0; i < 3 && limit > 0 && is_continuation(text[limit]); ++i) --limit;
  return text.substr(0, limit);
}

std::string_view utf8_tail(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  text.remove_prefix(text.size() - limit);
  for (int i = 0; i < 3 && !text.empty() && is_continuation(text[0]); ++i) text.remove_prefix(1);
  return text;
}

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const char32_t c = take_character(bytes).value_or(kReplacement);
    if (c == '\n') {
      text += "\\n";
    } else if (is_terminal_control(c)) {
      text += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      append_utf8(text, c);
    }
  }
  return text;
}

std::string in_quotes(std::string_view bytes, std::size_t limit) {
  return fmt::format("\"{}{}\"", printable(utf8_head(bytes, limit)),
                     bytes.size() > limit ? "…" : "");
}

Message quoted_or_missing(const std::optional<std::string>& bytes) {
  return bytes ? Message(in_quotes(*bytes)) : Message("value.missing", "missing");
}

}  // namespace ukebako
