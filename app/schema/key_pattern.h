// The patterns of `patternProperties`. A compiled one is immutable, so safe from any thread.
#pragma once

#include <functional>
#include <string>

#include "base/result.h"
#include "schema/instance.h"

namespace ukebako::schema {

using KeyPattern = std::function<bool(const std::string& key, ValidationBudget&)>;

// As compile_regex, but an ASCII pattern may also look ahead anywhere, and refer back.
Result<KeyPattern> compile_key_pattern(const std::string& source);

}  // namespace ukebako::schema
