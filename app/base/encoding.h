// Hex, base64, percent-encoding and forms. Pure functions, safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace ukebako {

std::string to_hex(std::string_view bytes);  // lower case
std::optional<std::string> from_hex(std::string_view text);

std::string to_base64(std::string_view bytes);                  // standard alphabet, padded
std::string to_base64url(std::string_view bytes);               // URL alphabet, unpadded
std::optional<std::string> from_base64(std::string_view text);  // either alphabet

// Everything but letters, digits and `-._~` is escaped.
std::string percent_encode(std::string_view bytes);
// A `%` that starts no escape stays as it is.
std::string percent_decode(std::string_view text);
// The same, and `+` is a space.
std::string form_decode(std::string_view text);

// Calls `visit` with each name and value of a query or form, in order and still encoded. The
// views point into `text`, and nothing is allocated, however many fields there are.
void for_each_field(std::string_view text,
                    FunctionRef<void(std::string_view name, std::string_view value)> visit);

// The decoded value of the first field of that name.
std::optional<std::string> find_field(std::string_view text, std::string_view name);

struct Field {
  std::string name;
  std::string value;
  bool operator==(const Field&) const = default;
};

// Every field, decoded.
std::vector<Field> parse_form(std::string_view text);

}  // namespace ukebako
