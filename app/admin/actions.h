// What the routes of actions share with the status and the commands.
// Pure functions, safe from any thread.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/action.h"
#include "model/bulk.h"

namespace ukebako::admin {

constexpr bool takes_destination(ActionKind kind) {
  return kind != ActionKind::release && !deletes_event(kind);
}

constexpr bool takes_force(ActionKind kind) {
  return kind == ActionKind::retry || kind == ActionKind::replay || kind == ActionKind::release;
}

nlohmann::ordered_json job_json(const BulkJob& job);

}  // namespace ukebako::admin
