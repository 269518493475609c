#include "schema/json_schema.h"

#include <array>
#include <catch2/catch.hpp>
#include <vector>

namespace ukebako::schema {
namespace {

using Catch::Contains;

// What does not fit, or "".
std::string mismatch_of(const std::string& text, const std::string& body) {
  Diagnostics diagnostics;
  const auto compiled = JsonSchema::compile("s.json", text, diagnostics);
  if (!compiled) FAIL(diagnostics.begin()->message);
  return compiled->mismatch(*JsonView::parse(body)).value_or("");
}

std::string diagnostics_of(const std::string& text) {
  Diagnostics diagnostics;
  JsonSchema::compile("s.json", text, diagnostics);
  std::string all;
  for (const auto& [line, message, is_warning] : diagnostics) {
    all += std::to_string(line) + (is_warning ? " warning: " : ": ") + message + '\n';
  }
  return all;
}

// Each case is a schema, a body that fits, one that does not, and why not.
void check_cases(const std::vector<std::array<std::string, 4>>& cases) {
  for (const auto& [text, good, bad, clause] : cases) {
    INFO(text);
    CHECK(mismatch_of(text, good).empty());
    CHECK(mismatch_of(text, bad) == clause);
  }
}

TEST_CASE("prefixItems has a schema for each position, and items takes the rest") {
  check_cases({
      {R"({"prefixItems":[{"type":"string"},{"minimum":1}]})", R"(["a"])", R"(["a",0,0])",
       "/1 is 0, but must be at least 1"},
      {R"({"prefixItems":[{"type":"string"}],"items":{"type":"null"}})", R"(["a",null])",
       R"(["a",null,"b"])", R"(/2 is "b", but must be null)"},
      {R"({"prefixItems":[true],"items":false})", "[1]", "[1,2]",
       "/1 is 2, but is not allowed there"},
      {R"({"allOf":[{"prefixItems":[true]}],"items":{"const":2}})", "[2]", "[1]",
       "/0 is 1, but must be 2"},
      {R"({"items":{"const":1},"additionalItems":false})", "[1,1]", "[2]",
       "/0 is 2, but must be 1"},
  });
}

TEST_CASE("a key can require other keys, or a schema") {
  check_cases({
      {R"({"dependentRequired":{"card":["zip/code"]}})", R"({"cash":1})", R"({"card":1})",
       "/zip~1code is missing"},
      {R"({"dependentSchemas":{"card":{"properties":{"sum":{"minimum":5}}}}})", R"({"sum":1})",
       R"({"card":1,"sum":1})", "/sum is 1, but must be at least 5"},
      {R"({"dependentSchemas":{"a":false}})", R"(["a"])", R"({"a":1})",
       R"(it is {"a":1}, but is not allowed there)"},
  });
}

TEST_CASE("minContains and maxContains count the items that fit") {
  check_cases({
      {R"({"contains":{"const":1},"minContains":2})", "[1,0,1]", "[1,0]",
       "it is [1,0], but must hold 2 or more items that fit `contains`"},
      {R"({"contains":{"const":1},"maxContains":2.0})", "[1,0,1]", "[1,1,1]",
       "it is [1,1,1], but must hold from 1 to 2 items that fit `contains`"},
      {R"({"contains":{"const":1},"minContains":0,"maxContains":0})", "[]", "[1]",
       "it is [1], but must hold from 0 to 0 items that fit `contains`"},
      {R"({"minContains":3,"maxItems":1e0})", "[]", "[1,2]",
       "it is [1,2], but must contain no more than 1 elements"},
  });
}

TEST_CASE("a reference can name an anchor") {
  check_cases({
      {R"({"items":{"$ref":"#id"},"$defs":{"a":{"$anchor":"id","type":"integer"}}})", "[1]",
       "[1.5]", "/0 is 1.5, but must be an integer"},
      {R"({"items":{"$ref":"#id"},"definitions":{"a":{"$id":"#id","type":"null"}}})", "[null]",
       "[1]", "/0 is 1, but must be null"},
  });
  CHECK_THAT(diagnostics_of(R"({"$ref":"#b","$defs":{"a":{"$anchor":"a"}}})"),
             Contains(R"(There is nothing at "#b")"));
  CHECK_THAT(diagnostics_of(R"({"$ref":"#a","$defs":{"x":{"$anchor":"a"},"y":{"$anchor":"a"}}})"),
             Contains("more than one schema"));
}

TEST_CASE("keys and values take the same patterns") {
  check_cases({
      {R"({"patternProperties":{"^[あ\\u3044].$":true},"additionalProperties":false})",
       R"({"いえ":1})", R"({"うえ":1})", "/うえ is 1, but is not allowed there"},
      {R"({"patternProperties":{"^(?!x-|(y|\\))-)(?=.*a)[a-z|]":false}})",
       R"({"x-a":1,"y-a":1,"b":1,"1a":1})", R"({"bx-a":1})",
       "/bx-a is 1, but is not allowed there"},
      {R"-({"pattern":"^(?!a)(a|b)"})-", R"("b")", R"("a")",
       R"-(it is "a", but must match "^(?!a)(a|b)")-"},
  });
  for (const std::string pattern : {"^(?!a)b|c", "a(?=b)", "^(?!(?!a))", "^(?!a", R"((a)\\1)"}) {
    CHECK_THAT(diagnostics_of(R"({"pattern":")" + pattern + R"("})"), Contains("cannot be used"));
  }
}

TEST_CASE("an ASCII pattern for keys may also look ahead anywhere, and refer back") {
  const auto only = [](const std::string& pattern) {
    return R"({"patternProperties":{")" + pattern + R"(":true},"additionalProperties":false})";
  };
  check_cases({
      {only("^((?!_id).)*$"), R"({"a_i":1})", R"({"a_id":1})",
       "/a_id is 1, but is not allowed there"},
      {only("^(?!a)b|c"), R"({"b":1,"ac":1})", R"({"ab":1})", "/ab is 1, but is not allowed there"},
      {only(R"(\\ba(?=b))"), R"({"-ab":1})", R"({"cab":1})", "/cab is 1, but is not allowed there"},
      {only(R"((.)\\1)"), R"({"abb":1})", R"({"aba":1})", "/aba is 1, but is not allowed there"},
      {only("^[^]$"), R"({"a":1})", R"({"ab":1})", "/ab is 1, but is not allowed there"},
  });
  for (const std::string pattern : {"^(?!a", "(?<=a)b", "あ(?=b)", R"(\\u3042(?=b))"}) {
    CHECK_THAT(diagnostics_of(only(pattern)), Contains("cannot be used"));
  }

  const auto key_of = [](std::size_t size) { return R"({")" + std::string(size, 'a') + R"(":1})"; };
  CHECK(mismatch_of(only("^((?!b).)*$"), key_of(256)).empty());
  CHECK_THAT(mismatch_of(only("^((?!b).)*$"), key_of(257)), Contains("limit of 256 bytes"));
  // With a look-ahead, each step would allocate, and ThreadSanitizer keeps the stack of each.
  CHECK_THAT(mismatch_of(only(R"(^(a+)+b\\1)"), key_of(100)), Contains("limit of 100 passes"));
}

TEST_CASE("alternatives are mentioned only where they caused the mismatch") {
  CHECK(mismatch_of(R"({"properties":{"a":false,"b":{"anyOf":[false]}}})", R"({"a":1,"b":1})") ==
        "/a is 1, but is not allowed there");
}

TEST_CASE("a wrong argument, or a keyword that is not supported, is reported at its line") {
  CHECK(diagnostics_of(R"({"prefixItems": {},
                           "dependentRequired": {"a": "b"},
                           "dependentSchemas": {"a": ["b"]},
                           "contains": true, "minContains": 1.5})") ==
        "1: \"prefixItems\" must be an array of one or more schemas.\n"
        "2: \"dependentRequired\" must be an array of the names of properties.\n"
        "3: A schema must be an object, true or false, not [\"b\"].\n"
        "4: \"minContains\" must be a whole number from 0 up.\n");
  for (const std::string name :
       {"unevaluatedItems", "unevaluatedProperties", "$dynamicRef", "$recursiveRef"}) {
    CHECK_THAT(diagnostics_of("{\"" + name + "\":false}"),
               Contains("1: \"" + name + "\" is not supported"));
  }
  CHECK_THAT(diagnostics_of(R"({"$schema":"https://example.com/meta"})"),
             Contains("1 warning: ") && Contains("is not fetched"));
}

}  // namespace
}  // namespace ukebako::schema
