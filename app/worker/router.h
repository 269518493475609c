// Decides which destinations want an event, and turns pending events into deliveries in order of
// arrival. Not for use inside a write job. route_pending() is for one thread at a time.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.h"
#include "config/config.h"
#include "store/event_states.h"
#include "store/store.h"
#include "worker/context.h"
#include "worker/dispatcher.h"

namespace ukebako::worker {

// While a source is being renamed, some of its events still carry the old name.
const std::string& current_name(const config::Config& config, const std::string& source);

struct RoutingDecision {
  // A destination that takes events from the source, and what it has against this one.
  struct Objection {
    std::string destination;
    Message note;
  };

  std::vector<std::string> destinations;
  std::set<std::string> filtered;  // those of them whose filter has yet to take it
  std::vector<Objection> objections;
  Message note;                  // if there are none, why
  std::size_t bytes_loaded = 0;  // a body is read only for a `when` that looks into it
};

// With `only`, no other destination is considered.
RoutingDecision route(store::Store& store, const config::Config& config,
                      const store::EventState& event,
                      const std::optional<std::string>& only = std::nullopt);

// The same for an event that is at hand, and need not be stored.
RoutingDecision route(const config::Config& config, const Event& event,
                      const std::optional<std::string>& only = std::nullopt);

// Of the delivery that routing opens.
std::string routed_message_id(const config::Config& config, const store::EventState& event,
                              const std::string& destination);

struct RouterRound {
  std::size_t events = 0;
  bool has_more = false;
};

// Routes one batch. It throws if that cannot be stored.
RouterRound route_pending(Context& context, Dispatcher& dispatcher);

}  // namespace ukebako::worker
