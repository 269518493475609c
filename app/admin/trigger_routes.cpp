// Calling a script's functions: what its triggers do, and a run by hand.
#include "admin/trigger_routes.h"

#include "admin/api_response.h"
#include "admin/json_body.h"
#include "store/triggers.h"
#include "worker/script_calls.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

Json last_run_json(const store::StoredTrigger& trigger) {
  if (!trigger.fired_at) return nullptr;
  return {{"at", trigger.fired_at},
          {"event", trigger.last_event},
          {"status", trigger.last_status ? Json(name_of(*trigger.last_status)) : Json()}};
}

Json trigger_json(const store::StoredTrigger& trigger) {
  return {{"id", trigger.id},
          {"function", trigger.function},
          {"configured", trigger.is_configured},
          {"schedule", trigger.schedule},
          {"every", trigger.every},
          {"time_zone", follows_time_zone(trigger) ? Json(trigger.time_zone) : Json()},
          {"next_run_at", trigger.due_at},
          {"last_run", last_run_json(trigger)}};
}

Response run_script_function(const ApiCall& call) {
  const std::string function = JsonBody(call.request, {"function"}).required_text("function");
  if (const Result<> checked = check_function_name(function); !checked) {
    throw ApiException(400, "bad_request", checked.error().message);
  }
  call.audit.entry.details["function"] = function;
  const auto event = call.worker.run_function(call.path("name"), function, call.audit.writer());
  return api_response({{"event", value_or_throw(event)}});
}

}  // namespace

Json triggers_json(const ApiCall& call, const std::string& destination) {
  if (worker::find_script(call.config, destination) == nullptr) return Json::array();
  const auto triggers = call.store.read(
      [&](store::Connection& db) { return store::load_triggers_of(db, destination); });
  return array_of(triggers, trigger_json);
}

Routes trigger_routes() {
  return {{"POST", "/api/destinations/{name}/run", Role::admin, run_script_function, "run"}};
}

}  // namespace ukebako::admin
