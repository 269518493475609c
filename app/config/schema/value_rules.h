// The keywords of one schema that judge a value by itself. valijson compares numbers as doubles,
// matches patterns byte by byte with a recursive engine, and needs quadratic time for uniqueItems.
// Safe from any thread once it is filled.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_view.h"
#include "base/result.h"

namespace ukebako::config {

class ValueRules {
 public:
  // What a value fails to do, such as "must be at least 1".
  using Rule = std::function<std::optional<std::string>(JsonView value)>;

  static const std::vector<std::string_view>& keywords();

  // `schema` is the object that holds the keyword. The error says what `argument` should be.
  Result<> add(std::string_view keyword, JsonView argument, JsonView schema);
  void forbid_everything();

  std::optional<std::string> complaint(JsonView value) const;

 private:
  std::vector<Rule> rules_;
};

// A value as written, short and printable, for a sentence.
std::string excerpt_of(JsonView value);

}  // namespace ukebako::config
