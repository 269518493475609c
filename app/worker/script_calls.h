// The events that call a function of a script: a trigger's firing, and a run by hand. Each is
// stored together with its one delivery, so the router never sees it. Safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/config.h"
#include "model/action.h"
#include "model/trigger.h"
#include "store/connection.h"
#include "worker/router.h"

namespace ukebako::worker {

// Null unless the configuration has a script of that name.
const config::ScriptKind* find_script(const config::Config& config, std::string_view destination);

// These two are for use inside Store::write.
EventNumber store_firing(store::Connection& db, const std::string& destination,
                         const Trigger& trigger, Time now);
Result<EventNumber, ActionError> store_manual_run(store::Connection& db,
                                                  const config::Config& config,
                                                  const std::string& destination,
                                                  const std::string& function, Time now);

// For a replay: the script that the event was made for, by its present name.
RoutingDecision route_script_call(store::Connection& db, const config::Config& config,
                                  EventNumber event, const std::optional<std::string>& only);

Message only_for_its_script();

}  // namespace ukebako::worker
