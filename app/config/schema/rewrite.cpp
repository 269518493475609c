#include "config/schema/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "base/encoding.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::config {
namespace {

// What a keyword takes.
enum class Shape { schema, schemas, schema_or_schemas, named_schemas, names, count, note, later };

const std::map<std::string_view, Shape>& keyword_shapes() {
  static const auto shapes = [] {
    std::map<std::string_view, Shape> all;
    const auto add = [&](Shape shape, std::string_view keywords) {
      for (const std::string_view keyword : split(keywords, ' ')) all[keyword] = shape;
    };
    add(Shape::schema, "additionalItems additionalProperties contains propertyNames not");
    add(Shape::schema, "if then else");
    add(Shape::schemas, "allOf anyOf oneOf");
    add(Shape::schema_or_schemas, "items");
    add(Shape::named_schemas, "properties patternProperties dependencies");
    add(Shape::names, "required");
    add(Shape::count, "minItems maxItems minLength maxLength minProperties maxProperties");
    add(Shape::note, "$schema $id id $comment definitions $defs title description default");
    add(Shape::note, "examples example format readOnly writeOnly contentMediaType contentEncoding");
    add(Shape::later, "prefixItems unevaluatedItems unevaluatedProperties minContains maxContains");
    add(Shape::later, "dependentRequired dependentSchemas $dynamicRef $recursiveRef");
    return all;
  }();
  return shapes;
}

int line_of_offset(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'));
}

class SchemaRewriter {
 public:
  SchemaRewriter(std::string file, std::string_view text, JsonView root)
      : file_(std::move(file)), text_(text), root_(root) {}

  RewrittenSchema run() && {
    check_draft();
    const std::string entry = reference_to(root_);
    std::vector<std::string> definitions;
    while (definitions.size() < targets_.size()) {
      const std::size_t number = definitions.size();
      definitions.push_back(fmt::format(R"("{}":{})", number, schema(targets_[number])));
    }
    result_.json =
        fmt::format(R"({{"allOf":[{}],"definitions":{{{}}}}})", entry, join(definitions, ","));
    return std::move(result_);
  }

 private:
  using Kind = JsonView::Kind;

  // Returns a stand-in for what could not be rewritten.
  std::string report(JsonView at, std::string message, bool is_warning = false) {
    const int line = line_of_offset(text_, at.raw().data() - text_.data());
    result_.faults.push_back({file_, line, std::move(message), is_warning});
    return "{}";
  }

  void check_draft() {
    const auto draft = root_.at("/$schema");
    if (!draft) return;
    is_later_draft_ = glob_matches("*/draft/20*", draft->text());
    if (!glob_matches("*/draft-03/*", draft->text())) return;
    report(*draft, R"(Draft 3 is not understood. If the schema fits a later one, write )"
                   R"("$schema": "http://json-schema.org/draft-07/schema#".)");
  }

  // Up to draft 7, "$ref" takes the place of the whole schema. Later it is one keyword among
  // others.
  std::optional<JsonView> replacement_of(JsonView source) const {
    return is_later_draft_ ? std::nullopt : source.at("/$ref");
  }

  std::optional<JsonView> follow(JsonView reference) {
    const std::string text = reference.text();
    const auto [document, fragment] = split_once(text, '#');
    const auto own = root_.at("/$id") ? root_.at("/$id") : root_.at("/id");
    if (!document.empty() && (!own || split_once(own->text(), '#').first != document)) {
      report(reference, R"("$ref" may only point into this file, as in "#/definitions/NAME". )"
                        "Copy the other schema in.");
      return std::nullopt;
    }
    const bool is_pointer = fragment.empty() || fragment.starts_with('/');
    const auto target = is_pointer ? root_.at(percent_decode(fragment)) : std::nullopt;
    if (!target) {
      report(reference, fmt::format(R"(There is nothing at {}. Write a pointer such as )"
                                    R"("#/definitions/NAME".)",
                                    in_quotes(text)));
    }
    return target;
  }

  std::string reference_to(JsonView target) {
    constexpr int kLongestChain = 64;
    for (int hops = 0; const auto reference = replacement_of(target); ++hops) {
      if (hops == kLongestChain) return report(*reference, R"(This "$ref" leads in a circle.)");
      const auto next = follow(*reference);
      if (!next) return "{}";
      target = *next;
    }
    const auto [entry, is_new] = numbers_.emplace(target.raw().data(), targets_.size());
    if (is_new) targets_.push_back(target);
    return fmt::format(R"({{"$ref":"#/definitions/{}"}})", entry->second);
  }

  std::string schemas(std::string_view keyword, JsonView list) {
    std::vector<std::string> items;
    if (list.kind() == Kind::array) {
      list.for_each([&](std::string_view, JsonView item) { items.push_back(schema(item)); });
    }
    if (!items.empty()) return join(items, ",");
    return report(list, fmt::format(R"("{}" must be an array of one or more schemas.)", keyword));
  }

  std::string names(std::string_view keyword, JsonView list) {
    bool are_names = list.kind() == Kind::array;
    list.for_each(
        [&](std::string_view, JsonView name) { are_names &= name.kind() == Kind::string; });
    if (are_names) return std::string(list.raw());
    return report(list,
                  fmt::format(R"("{}" must be an array of the names of properties.)", keyword));
  }

  void check_key_pattern(std::string_view pattern, JsonView at) {
    result_.matches_keys = true;
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    if (!std::all_of(pattern.begin(), pattern.end(), is_ascii) || glob_matches("*\\u*", pattern)) {
      report(at, R"(A pattern of "patternProperties" must be ASCII. For other keys, use )"
                 R"("propertyNames" with "pattern", and "additionalProperties".)");
      return;
    }
    try {
      const std::regex compiled(pattern.begin(), pattern.end());
    } catch (const std::regex_error&) {
      report(at, in_quotes(pattern) + " is not a regular expression.");
    }
  }

  std::string named_schemas(std::string_view keyword, JsonView object) {
    if (object.kind() != Kind::object) {
      return report(object, fmt::format(R"("{}" must be an object.)", keyword));
    }
    std::vector<std::string> members;
    object.for_each([&](std::string_view name, JsonView value) {
      if (keyword == "patternProperties") check_key_pattern(name, value);
      const bool has_names = keyword == "dependencies" && value.kind() == Kind::array;
      members.push_back(json_string(name) + ':' +
                        (has_names ? names(keyword, value) : schema(value)));
    });
    return '{' + join(members, ",") + '}';
  }

  // Empty for a keyword that valijson need not see.
  std::string argument(std::string_view keyword, JsonView value) {
    const auto found = keyword_shapes().find(keyword);
    if (found == keyword_shapes().end()) {
      warn_if_mistyped(keyword, value);
      return "";
    }
    switch (found->second) {
      case Shape::schema: return schema(value);
      case Shape::schema_or_schemas:
        if (value.kind() != Kind::array) return schema(value);
        [[fallthrough]];
      case Shape::schemas: return '[' + schemas(keyword, value) + ']';
      case Shape::named_schemas: return named_schemas(keyword, value);
      case Shape::names: return names(keyword, value);
      case Shape::count:
        if (parse_integer(value.raw()) >= 0) return std::string(value.raw());
        return report(value, fmt::format(R"("{}" must be a whole number from 0 up.)", keyword));
      case Shape::later:
        return report(value, fmt::format(R"("{}" is not part of draft 4 or 7.)", keyword));
      case Shape::note: break;
    }
    return "";
  }

  // The drafts allow any other keyword, and it checks nothing.
  void warn_if_mistyped(std::string_view keyword, JsonView value) {
    std::vector<std::string_view> known = ValueRules::keywords();
    for (const auto& [name, shape] : keyword_shapes()) {
      if (shape != Shape::note) known.push_back(name);
    }
    const std::string advice = did_you_mean(keyword, known);
    if (advice.empty()) return;
    report(value, in_quotes(keyword) + " is no keyword, so it checks nothing." + advice, true);
  }

  std::string schema(JsonView source) {
    if (source.kind() != Kind::object && source.kind() != Kind::boolean) {
      return report(source,
                    "A schema must be an object, true or false, not " + excerpt_of(source) + '.');
    }
    if (replacement_of(source)) return reference_to(source);
    ValueRules rules;
    if (source.raw() == "false") rules.forbid_everything();
    std::string all_of;
    std::string members;
    source.for_each([&](std::string_view keyword, JsonView value) {
      const auto& own = ValueRules::keywords();
      if (std::count(own.begin(), own.end(), keyword) > 0) {
        const Result<> added = rules.add(keyword, value, source);
        if (!added) report(value, fmt::format(R"("{}" {})", keyword, added.error().message));
      } else if (keyword == "$ref") {
        if (const auto target = follow(value)) all_of += ',' + reference_to(*target);
      } else if (keyword == "allOf") {
        all_of += ',' + schemas(keyword, value);
      } else if (keyword == "propertyNames") {  // it reports no error, but allOf does
        all_of += fmt::format(R"(,{{"propertyNames":{}}})", schema(value));
      } else if (const std::string text = argument(keyword, value); !text.empty()) {
        members += fmt::format(R"(,"{}":{})", keyword, text);
      }
    });
    // valijson looks at allOf first, so our rules and limits come before any descent.
    result_.rules.push_back(std::move(rules));
    return fmt::format(R"({{"allOf":[{{"{}":{}}}{}]{}}})", kRulesKeyword, result_.rules.size() - 1,
                       all_of, members);
  }

  const std::string file_;
  const std::string_view text_;
  const JsonView root_;
  bool is_later_draft_ = false;
  std::vector<JsonView> targets_;               // of references
  std::map<const char*, std::size_t> numbers_;  // of the targets, by their place in the text
  RewrittenSchema result_;
};

}  // namespace

RewrittenSchema rewrite_schema(const std::string& file, std::string_view text) {
  if (!is_utf8(text)) return {.faults = {{file, 0, "This is not UTF-8. Save the file as UTF-8."}}};
  const Result<JsonView> root = JsonView::parse(text);
  if (root) return SchemaRewriter(file, text, *root).run();

  // The parser says "byte N is unexpected", or else speaks of the whole text.
  const std::string& cause = root.error().message;
  const auto byte = cause.starts_with("byte ") ? parse_integer(split(cause, ' ')[1]) : std::nullopt;
  if (!byte) return {.faults = {{file, 0, fmt::format("This is not JSON: {}.", cause)}}};
  const std::size_t offset = *byte - 1;
  return {.faults = {{file, line_of_offset(text, offset),
                      fmt::format("This is not JSON from {} on. JSON has no comments, and no comma "
                                  "before a closing bracket.",
                                  in_quotes(split_once(text.substr(offset), '\n').first, 20))}}};
}

}  // namespace ukebako::config
