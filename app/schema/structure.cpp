// The keywords that apply subschemas, or count the parts of a value.
#include <algorithm>
#include <set>
#include <utility>

#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "schema/key_pattern.h"
#include "schema/keyword.h"

namespace ukebako::schema {
namespace {

std::string pointer_step(std::string_view key) {
  return '/' + replace_all(replace_all(key, "~", "~0"), "/", "~1");
}

// Checks the item or member of `parent` at `key`.
CheckResult check_child(const Check& schema, Instance& parent, std::string_view key,
                        JsonView value) {
  parent.budget().spend(key.size());
  Instance child(value, parent.budget());
  CheckResult mismatch = schema(child);
  if (mismatch) mismatch->pointer.insert(0, pointer_step(key));
  return mismatch;
}

// anyOf and oneOf. If none fits, the first alternative says why.
Check compile_alternatives(const Keyword& keyword) {
  return [schemas = keyword.schemas(),
          is_any = keyword.name == "anyOf"](Instance& instance) -> CheckResult {
    CheckResult first;
    bool one_fits = false;
    for (const Check& schema : schemas) {
      if (CheckResult mismatch = schema(instance)) {
        if (!first) first = std::move(mismatch);
      } else if (is_any) {
        return std::nullopt;
      } else if (std::exchange(one_fits, true)) {
        return Mismatch{instance.json(),
                        Message("schema.one_of", "must fit only one schema of `oneOf`")};
      }
    }
    if (one_fits) return std::nullopt;
    first->had_alternatives = true;
    return first;
  };
}

Check compile_not(const Keyword& keyword) {
  return require(
      {}, Message("schema.not", "must not validate against schema specified in 'not' constraint"),
      [schema = keyword.schema()](Instance& instance) { return schema(instance).has_value(); });
}

Check compile_if(const Keyword& keyword) {
  const auto branch = [&](const char* name) {
    const auto written = keyword.sibling(name);
    return written ? written->schema() : all_of({});
  };
  return [test = keyword.schema(), then = branch("then"), otherwise = branch("else")](
             Instance& instance) { return test(instance) ? otherwise(instance) : then(instance); };
}

// A list has a schema for each position: prefixItems, or items up to draft 2019-09. One schema is
// for the items after the list: items, or additionalItems up to 2019-09.
Check compile_items(const Keyword& keyword) {
  const bool is_additional = keyword.name == "additionalItems";
  const bool is_list =
      keyword.name == "prefixItems" || (!is_additional && keyword.argument.kind() == Kind::array);
  const std::vector<Check> schemas = is_list ? keyword.schemas() : std::vector{keyword.schema()};
  const auto list =
      is_list ? std::nullopt : keyword.sibling(is_additional ? "items" : "prefixItems");
  const std::size_t start = list ? elements_of(list->argument).size() : 0;
  if (is_additional && start == 0) return {};
  return [=](Instance& array) -> CheckResult {
    const std::vector<JsonView>& items = array.items();
    const std::size_t end = is_list ? std::min(items.size(), schemas.size()) : items.size();
    for (std::size_t i = start; i < end; ++i) {
      CheckResult mismatch =
          check_child(schemas[is_list ? i : 0], array, std::to_string(i), items[i]);
      if (mismatch) return mismatch;
    }
    return std::nullopt;
  };
}

Check compile_contains(const Keyword& keyword) {
  const auto minimum = keyword.sibling("minContains");
  const auto maximum = keyword.sibling("maxContains");
  const std::size_t fewest = minimum ? minimum->count() : 1;
  const std::size_t most = maximum ? maximum->count() : SIZE_MAX;
  Message complaint = Message("schema.contains", "must hold an item that fits `contains`");
  if (minimum || maximum) {
    const Message range = maximum
                              ? Message("schema.from_to", "from {fewest} to {most}", fewest, most)
                              : Message("schema.or_more", "{fewest} or more", fewest);
    complaint =
        Message("schema.contains_range", "must hold {range} items that fit `contains`", range);
  }
  return require(Kind::array, complaint, [=, schema = keyword.schema()](Instance& array) {
    std::size_t found = 0;
    for (const JsonView item : array.items()) {
      if (found >= fewest && most == SIZE_MAX) break;
      if (!check_child(schema, array, "", item)) ++found;
    }
    return found >= fewest && found <= most;
  });
}

Check compile_properties(const Keyword& keyword) {
  std::vector<Check> checks;
  for (const auto& [name, property] : keyword.members()) {
    checks.emplace_back([key = name, schema = property.schema()](Instance& object) -> CheckResult {
      const auto member = object.members().find(key);
      if (member == object.members().end()) return std::nullopt;
      return check_child(schema, object, key, member->second);
    });
  }
  return all_of(std::move(checks));
}

Check apply_to_members(const KeyPattern& selects, const Check& schema) {
  return [=](Instance& object) -> CheckResult {
    for (const auto& [key, value] : object.members()) {
      object.budget().spend(key.size());
      if (!selects(to_utf8(key), object.budget())) continue;
      if (CheckResult mismatch = check_child(schema, object, key, value)) return mismatch;
    }
    return std::nullopt;
  };
}

Check compile_pattern_properties(const Keyword& keyword) {
  std::vector<Check> checks;
  for (const auto& [source, property] : keyword.members()) {
    const Result<KeyPattern> pattern = compile_key_pattern(source);
    checks.push_back(pattern ? apply_to_members(*pattern, property.schema())
                             : property.refuse(pattern.error().message));
  }
  return all_of(std::move(checks));
}

Check compile_additional_properties(const Keyword& keyword) {
  std::set<std::string> names;
  std::vector<KeyPattern> patterns;
  if (const auto properties = keyword.sibling("properties")) {
    for (const auto& property : properties->members()) names.insert(property.first);
  }
  if (const auto properties = keyword.sibling("patternProperties")) {
    for (const auto& property : properties->members()) {
      if (const auto pattern = compile_key_pattern(property.first)) patterns.push_back(*pattern);
    }
  }
  const auto is_additional = [=](const std::string& key, ValidationBudget& budget) {
    const auto matches = [&](const KeyPattern& pattern) { return pattern(key, budget); };
    return !names.contains(key) && std::ranges::none_of(patterns, matches);
  };
  return apply_to_members(is_additional, keyword.schema());
}

Check compile_property_names(const Keyword& keyword) {
  return require(
      Kind::object,
      Message("schema.property_names", "must have only keys that fit `propertyNames`"),
      [schema = keyword.schema()](Instance& object) {
        const Members& members = object.members();
        return std::ranges::none_of(members, [&](const auto& member) {
          const std::string key = json_string(member.first);
          return check_child(schema, object, member.first, *JsonView::parse(key)).has_value();
        });
      });
}

Check compile_required(const Keyword& keyword) {
  std::set<std::string> names;
  bool are_names = keyword.argument.kind() == Kind::array;
  for (const JsonView name : elements_of(keyword.argument)) {
    are_names &= name.kind() == Kind::string;
    names.insert(name.text());
  }
  if (!are_names) {
    return keyword.refuse(Message("keyword.names", "must be an array of the names of properties."));
  }
  return [names](Instance& object) -> CheckResult {
    if (object.json().kind() != Kind::object) return std::nullopt;
    for (const std::string& name : names) {
      if (!object.members().contains(name)) return Mismatch{.pointer = pointer_step(name)};
    }
    return std::nullopt;
  };
}

// dependentRequired has names, dependentSchemas has schemas, and draft 7's dependencies has either.
Check compile_dependencies(const Keyword& keyword) {
  std::vector<Check> checks;
  for (const auto& [name, dependency] : keyword.members()) {
    const bool has_names =
        keyword.name == "dependentRequired" ||
        (keyword.name == "dependencies" && dependency.argument.kind() == Kind::array);
    const Check check = has_names ? compile_required(dependency) : dependency.schema();
    checks.emplace_back([key = name, check](Instance& object) {
      return object.members().contains(key) ? check(object) : std::nullopt;
    });
  }
  return all_of(std::move(checks));
}

Check compile_size(const Keyword& keyword) {
  const bool is_upper = keyword.name.starts_with("max");
  const std::size_t bound = keyword.count();
  const Message amount = is_upper ? Message("schema.no_more_than", "no more than {n}", bound)
                                  : Message("schema.no_fewer_than", "no fewer than {n}", bound);
  const auto fits = [=](std::size_t size) { return is_upper ? size <= bound : size >= bound; };
  if (keyword.name.ends_with("Length")) {
    return require(
        Kind::string, Message("schema.length", "must be {amount} characters in length", amount),
        [=](Instance& string) {
          const std::string text = string.text();
          return fits(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
        });
  }
  if (keyword.name.ends_with("Items")) {
    return require(Kind::array,
                   Message("schema.item_count", "must contain {amount} elements", amount),
                   [=](Instance& array) { return fits(array.items().size()); });
  }
  return require(Kind::object,
                 Message("schema.property_count", "must have {amount} properties", amount),
                 [=](Instance& object) { return fits(object.members().size()); });
}

Check refuse_unsupported(const Keyword& keyword) {
  return keyword.refuse(Message("keyword.unsupported", "is not supported."));
}

}  // namespace

std::vector<KeywordDefinition> structure_keywords() {
  return {{"$ref", [](const Keyword& keyword) { return keyword.reference(); }, 1},
          {"allOf", [](const Keyword& keyword) { return all_of(keyword.schemas()); }, 1},
          {"propertyNames", compile_property_names, 1},
          {"anyOf", compile_alternatives, 2},
          {"contains", compile_contains, 3},
          {"dependencies dependentRequired dependentSchemas", compile_dependencies, 4},
          {"prefixItems", compile_items, 5},
          {"items", compile_items, 6},
          {"additionalItems", compile_items, 7},
          {"if", compile_if, 8},
          {"minItems maxItems minLength maxLength minProperties maxProperties", compile_size, 9},
          {"not", compile_not, 10},
          {"oneOf", compile_alternatives, 11},
          {"properties", compile_properties, 12},
          {"patternProperties", compile_pattern_properties, 13},
          {"additionalProperties", compile_additional_properties, 14},
          {"required", compile_required, 15},
          // "if" and "contains" read these.
          {"then else minContains maxContains", [](const Keyword& /*keyword*/) { return Check(); }},
          {"unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef", refuse_unsupported}};
}

Check all_of(std::vector<Check> checks) {
  return [all = std::move(checks)](Instance& instance) -> CheckResult {
    for (const Check& check : all) {
      if (CheckResult mismatch = check(instance)) return mismatch;
    }
    return std::nullopt;
  };
}

}  // namespace ukebako::schema
