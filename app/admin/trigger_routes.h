// Scripts' triggers as the API shows them. Safe from any thread.
#pragma once

#include <string>

#include "admin/route.h"
#include "base/json.h"

namespace ukebako::admin {

// Empty unless the destination is a script.
Json triggers_json(const ApiCall& call, const std::string& destination);

}  // namespace ukebako::admin
