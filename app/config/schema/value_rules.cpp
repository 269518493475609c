#include "config/schema/value_rules.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

#include "base/text.h"
#include "base/utf8.h"
#include "config/schema/decimal.h"
#include "config/schema/effort.h"

namespace ukebako::config {
namespace {

using JsonKind = JsonView::Kind;
using Rule = ValueRules::Rule;

// The same text for equal values, however their numbers, escapes and members are spelled.
std::string canonical_json(JsonView value) {
  if (value.kind() == JsonKind::number) return Decimal(value.raw()).canonical();
  if (value.kind() == JsonKind::string) return json_string(value.text());
  if (value.kind() == JsonKind::null || value.kind() == JsonKind::boolean) return value.text();
  std::string text(1, value.raw().front());
  std::map<std::string, std::string> members;
  Effort::for_each(value, [&](std::string_view key, JsonView item) {
    if (value.kind() == JsonKind::array) {
      text += canonical_json(item) + ',';
    } else {
      members[json_string(key)] = canonical_json(item);
    }
  });
  for (const auto& [key, item] : members) text.append(key).append(item).append(",");
  return text + value.raw().back();
}

template <typename Test>
Rule make_rule(std::optional<JsonKind> concerns, const std::string& complaint, Test passes) {
  return [=](JsonView value) -> std::optional<std::string> {
    if ((concerns && value.kind() != concerns) || passes(value)) return std::nullopt;
    return complaint;
  };
}

std::vector<JsonView> elements_of(JsonView array) {
  std::vector<JsonView> elements;
  array.for_each([&](std::string_view /*key*/, JsonView item) { elements.push_back(item); });
  return elements;
}

Result<Rule> type_rule(JsonView argument) {
  // In the order of JsonView::Kind, and then "integer".
  const std::vector<std::string_view> names = {"null",  "boolean", "number", "string",
                                               "array", "object",  "integer"};
  constexpr auto kInWords = std::to_array<std::string_view>(
      {"null", "true or false", "a number", "a string", "an array", "an object", "an integer"});
  std::array<bool, kInWords.size()> allowed{};
  std::vector<std::string_view> words;
  const bool is_list = argument.kind() == JsonKind::array;
  for (const JsonView name : is_list ? elements_of(argument) : std::vector{argument}) {
    const std::size_t index = std::find(names.begin(), names.end(), name.text()) - names.begin();
    if (index == names.size()) {
      return Error{fmt::format("must be one of {}, not {}.{}", join(names, ", "), excerpt_of(name),
                               did_you_mean(name.text(), names))};
    }
    allowed.at(index) = true;
    words.push_back(kInWords.at(index));
  }
  if (words.empty()) return Error{"must name at least one type."};
  return make_rule({}, "must be " + join(words, " or "), [allowed](JsonView value) {
    return allowed.at(static_cast<std::size_t>(value.kind())) ||
           (allowed.back() && value.kind() == JsonKind::number &&
            Decimal(value.raw()).is_integer());
  });
}

Rule equality_rule(const std::vector<JsonView>& values, const std::string& complaint) {
  std::set<std::string> allowed;
  for (const JsonView value : values) allowed.insert(canonical_json(value));
  return make_rule({}, complaint, [allowed](JsonView value) {
    Effort::spend(value.raw().size());
    return allowed.contains(canonical_json(value));
  });
}

Rule bound_rule(std::string_view keyword, JsonView argument, JsonView schema) {
  const bool is_upper = keyword.ends_with("aximum");
  const auto draft4_flag = schema.at(is_upper ? "/exclusiveMaximum" : "/exclusiveMinimum");
  const bool is_open =
      keyword.starts_with("exclusive") || (draft4_flag && draft4_flag->raw() == "true");
  const char* upper_words = is_open ? "less than" : "at most";
  const char* lower_words = is_open ? "more than" : "at least";
  return make_rule(
      JsonKind::number,
      fmt::format("must be {} {}", is_upper ? upper_words : lower_words, excerpt_of(argument)),
      [=, bound = Decimal(argument.raw())](JsonView value) {
        const auto order = Decimal(value.raw()) <=> bound;
        return std::is_eq(order) ? !is_open : std::is_lt(order) == is_upper;
      });
}

Result<Rule> multiple_rule(JsonView argument) {
  const Decimal divisor(argument.raw());
  if (!divisor.can_divide()) {
    return Error{fmt::format("must be above 0, with at most {} digits.", Decimal::kLongestDivisor)};
  }
  return make_rule(JsonKind::number, "must be a multiple of " + excerpt_of(argument),
                   [=](JsonView value) { return Decimal(value.raw()).is_multiple_of(divisor); });
}

Result<Rule> pattern_rule(JsonView argument) {
  if (argument.kind() != JsonKind::string) return Error{"must be a string."};
  std::string pattern = argument.text();
  RE2::GlobalReplace(&pattern, R"(\\u([0-9A-Fa-f]{4}))", R"(\\x{\1})");  // as RE2 spells it
  const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    return Error{
        fmt::format("cannot be used ({}). Patterns are RE2's, with no look-around and no "
                    "back-references; `not` and `allOf` can often stand in.",
                    printable(compiled->error()))};
  }
  return make_rule(JsonKind::string, "must match " + excerpt_of(argument), [=](JsonView value) {
    Effort::spend(value.raw().size());
    return RE2::PartialMatch(to_utf8(value.text()), *compiled);
  });
}

std::optional<std::string> find_repeat(JsonView array) {
  if (array.kind() != JsonKind::array) return std::nullopt;
  std::set<std::string> seen;
  std::optional<std::string> complaint;
  Effort::for_each(array, [&](std::string_view /*key*/, JsonView item) {
    if (complaint || seen.insert(canonical_json(item)).second) return;
    complaint = fmt::format("must not hold {} twice", excerpt_of(item));
  });
  return complaint;
}

// Empty where the keyword asks for nothing.
Result<Rule> rule_for(std::string_view keyword, JsonView argument, JsonView schema) {
  const JsonKind kind = argument.kind();
  if (keyword == "type") return type_rule(argument);
  if (keyword == "pattern") return pattern_rule(argument);
  if (keyword == "const") return equality_rule({argument}, "must be " + excerpt_of(argument));
  if (keyword == "enum") {
    if (kind != JsonKind::array) return Error{"must be an array."};
    return equality_rule(elements_of(argument), "must be one of " + excerpt_of(argument));
  }
  if (keyword == "uniqueItems") {
    if (kind != JsonKind::boolean) return Error{"must be true or false."};
    return argument.raw() == "true" ? Rule(find_repeat) : Rule();
  }
  if (keyword.starts_with("exclusive") && kind == JsonKind::boolean) return Rule();
  if (kind != JsonKind::number) return Error{"must be a number."};
  if (keyword == "multipleOf") return multiple_rule(argument);
  return bound_rule(keyword, argument, schema);
}

}  // namespace

const std::vector<std::string_view>& ValueRules::keywords() {
  static const std::vector<std::string_view> list = {
      "type",    "enum",    "const",      "pattern",          "uniqueItems",
      "minimum", "maximum", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"};
  return list;
}

Result<> ValueRules::add(std::string_view keyword, JsonView argument, JsonView schema) {
  Result<Rule> rule = rule_for(keyword, argument, schema);
  if (!rule) return rule.error();
  if (*rule) rules_.push_back(*std::move(rule));
  return Done{};
}

void ValueRules::forbid_everything() {
  rules_.push_back(make_rule({}, "is not allowed there", [](JsonView /*value*/) { return false; }));
}

std::optional<std::string> ValueRules::complaint(JsonView value) const {
  for (const Rule& rule : rules_) {
    if (auto found = rule(value)) return found;
  }
  return std::nullopt;
}

std::string excerpt_of(JsonView value) {
  constexpr std::size_t kLongestExcerpt = 80;
  if (value.kind() == JsonKind::string) return in_quotes(value.text(), kLongestExcerpt);
  std::string text(utf8_head(value.raw(), kLongestExcerpt));
  static const RE2 indentation(R"(\s*\n\s*)");
  RE2::GlobalReplace(&text, indentation, " ");
  return printable(text) + (value.raw().size() > kLongestExcerpt ? "..." : "");
}

}  // namespace ukebako::config
