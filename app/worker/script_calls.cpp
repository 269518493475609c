#include "worker/script_calls.h"

#include <utility>
#include <variant>

#include "base/crypto.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "store/deliveries.h"
#include "store/destination_state.h"
#include "store/event_inserter.h"
#include "store/event_states.h"
#include "store/payloads.h"

namespace ukebako::worker {
namespace {

// The body is for people. The script's destination reads only the envelope.
EventNumber store_script_call(store::Connection& db, const std::string& destination,
                              Envelope envelope, const Json& details, Time now) {
  envelope.id = random_uuid();
  envelope.id_origin = IdOrigin::random;
  const std::string body = to_text(details);
  const auto results = store::insert_events(
      db, {.source = kScriptSource,
           .received_at = now,
           .request = store::encode_request({.headers = {{"Content-Type", "application/json"}}}),
           .events = {{.envelope = envelope, .body = body, .body_sha256 = sha256(body)}}});
  const EventNumber event = results.at(0).event.value();
  store::begin_processing(db, event);
  store::open_delivery(db, event, destination, random_message_id(), false, now);
  return event;
}

}  // namespace

const config::ScriptKind* find_script(const config::Config& config, std::string_view destination) {
  const config::Destination* settings = config.destination(destination);
  return settings != nullptr ? std::get_if<config::ScriptKind>(&settings->kind) : nullptr;
}

EventNumber store_firing(store::Connection& db, const std::string& destination,
                         const Trigger& trigger, Time now) {
  return store_script_call(
      db, destination,
      {.type = trigger.function, .entity = trigger.id, .occurred_at = trigger.due_at},
      {{"function", trigger.function},
       {"trigger", trigger.id},
       {"schedule", trigger.schedule},
       {"due_at", trigger.due_at}},
      now);
}

Result<EventNumber, ActionError> store_manual_run(store::Connection& db,
                                                  const config::Config& config,
                                                  const std::string& destination,
                                                  const std::string& function, Time now) {
  using enum ActionError::Kind;
  const config::Destination* settings = config.destination(destination);
  if (settings == nullptr) {
    return ActionError{
        not_found,
        Message("action.no_destination", "There is no destination {name}.{hint}",
                in_quotes(destination), did_you_mean(destination, keys_of(config.destinations)))};
  }
  if (find_script(config, destination) == nullptr) {
    return ActionError{
        not_applicable,
        Message("run.no_script", "{name} is not a script, so it has no functions.", destination)};
  }
  // Or it would run at some later time, when nobody expects it.
  if (settings->error) {
    return ActionError{not_applicable,
                       Message("destination.unusable",
                               "A file or secret of it cannot be used: {cause}", *settings->error)};
  }
  if (store::load_destination(db, destination).breaker.awaits_operator()) {
    return ActionError{not_applicable,
                       Message("run.paused", "{name} is paused. Resume it first.", destination)};
  }
  return store_script_call(db, destination, {.type = function, .occurred_at = now},
                           {{"function", function}, {"trigger", nullptr}}, now);
}

RoutingDecision route_script_call(store::Connection& db, const config::Config& config,
                                  EventNumber event, const std::optional<std::string>& only) {
  RoutingDecision decision;
  for (const Delivery& delivery : store::deliveries_of_event(db, event)) {
    for (const auto& [name, settings] : config.destinations) {
      const bool is_its_own =
          name == delivery.destination || settings.renamed_from == delivery.destination;
      if (is_its_own && only.value_or(name) == name && find_script(config, name) != nullptr) {
        decision.destinations.push_back(name);
      }
    }
  }
  if (decision.destinations.empty()) decision.note = only_for_its_script();
  return decision;
}

Message only_for_its_script() {
  return Message("route.script_only",
                 "This event calls a function, so it can go only to the script that it was for.");
}

}  // namespace ukebako::worker
