// What `erase` says about the rows that will go, and the things that it has not erased. Pure, safe
// from any thread.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace ukebako::cli {

// From the reply to a dry run. It ends with a line break.
std::string added_rows_text(const nlohmann::ordered_json& selection);

// From the reply of POST /api/remains. It ends with a line break.
std::string remains_text(const nlohmann::ordered_json& remains);

}  // namespace ukebako::cli
