#include "worker/trial.h"

#include <string>

#include "model/filter_refusal.h"
#include "store/event_states.h"
#include "store/payloads.h"
#include "worker/router.h"
#include "worker/script_calls.h"

namespace ukebako::worker {

std::optional<Trial> try_event(store::Readers& readers, ConfiguredDestination& destination,
                               EventNumber number) {
  using enum Trial::Kind;
  std::optional<store::EventState> state;
  std::optional<Event> event;
  readers.read([&](store::Connection& db) {
    state = store::load_event_state(db, number);
    event = store::load_event(db, number);
  });
  if (!state || !event) return std::nullopt;
  if (state->is_quarantined) return Trial{not_taken, "It is quarantined."};

  const std::string& name = destination.settings().name;
  event->source = current_name(destination.config(), event->source);
  const bool is_script_call = event->source == kScriptSource;
  const auto route_call = [&](store::Connection& db) {
    return route_script_call(db, destination.config(), number, name);
  };
  const RoutingDecision decision =
      is_script_call ? readers.read(route_call) : route(destination.config(), *event, name);
  if (!decision.objections.empty())
    return Trial{not_taken, decision.objections[0].note.text() + '.'};
  if (decision.destinations.empty()) return Trial{not_taken, decision.note};

  const std::string message_id = routed_message_id(destination.config(), *state, name);
  if (destination.settings().filter && !is_script_call) {
    const auto filtered = destination.filter().filter({*event, message_id});
    if (!filtered) return Trial{failed, filtered.error().stored_summary()};
    if (const std::optional<std::string>& value = filtered->refusal) {
      return Trial{not_taken, FilterRefusal{name, *value}.note().text() + '.'};
    }
  }
  auto preview = destination.destination().preview({*event, message_id});
  if (!preview) return Trial{failed, preview.error().stored_summary()};
  return Trial{.kind = taken, .preview = *std::move(preview)};
}

}  // namespace ukebako::worker
