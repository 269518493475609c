// Checks a schema file and rewrites it for valijson, whose own errors name no line. Every `$ref`
// comes to point into one list, annotations go, and each schema opens with its ValueRules.
// A pure function, safe from any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/load.h"
#include "config/schema/value_rules.h"

namespace ukebako::config {

// In the rewritten schema, its value is an index into RewrittenSchema::rules.
constexpr std::string_view kRulesKeyword = "valueRules";

struct RewrittenSchema {
  std::string json;
  std::vector<ValueRules> rules;
  bool matches_keys = false;  // has patternProperties
  Faults faults;              // unless all are warnings, the rest is of no use
};

RewrittenSchema rewrite_schema(const std::string& file, std::string_view text);

}  // namespace ukebako::config
