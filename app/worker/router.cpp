#include "worker/router.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/crypto.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/delivery.h"
#include "model/document.h"
#include "store/deliveries.h"
#include "store/event_states.h"
#include "store/filter_queue.h"
#include "store/lanes.h"
#include "store/payloads.h"
#include "worker/script_calls.h"

namespace ukebako::worker {
namespace {

constexpr std::size_t kMaxEventsPerBatch = 256;
constexpr std::size_t kDeliveriesOpenedAtOnce = 1024;
constexpr std::size_t kMaxBytesPerBatch = 8 * kMiB;

// An event's request, loaded no sooner and no further than a selector needs.
class LazyRequest {
 public:
  LazyRequest(store::Store& store, EventNumber number) : store_(&store), number_(number) {}
  explicit LazyRequest(const Event& unstored)
      : loaded_(store::Load::all), event_(unstored), document_(std::in_place, *event_) {}

  std::optional<std::string> select(const Selector& selector) {
    const bool needs_body =
        selector.kind() == Selector::Kind::pointer || selector.text() == "event:body";
    const store::Load load = needs_body ? store::Load::all : store::Load::without_body;
    if (loaded_ != load && loaded_ != store::Load::all) {
      document_.reset();
      event_ = store_->read([&](auto& db) { return store::load_event(db, number_, load); });
      if (event_) document_.emplace(*event_);
      loaded_ = load;
    }
    return document_ ? document_->select(selector) : std::nullopt;
  }

  std::size_t bytes_loaded() const { return event_ ? event_->request.body.size() : 0; }

 private:
  store::Store* const store_ = nullptr;
  const EventNumber number_ = 0;
  std::optional<store::Load> loaded_;
  std::optional<Event> event_;
  std::optional<Document> document_;
};

Message either_of(const std::vector<std::string>& globs) {
  std::vector<Message> quoted;
  quoted.reserve(globs.size());
  for (const std::string& glob : globs) quoted.emplace_back(in_quotes(glob));
  return Message::list(quoted, " or ");
}

// What the destination has against an event of one of its sources.
std::optional<Message> why_unwanted(const config::Destination& destination,
                                    const store::EventState& event, LazyRequest& request) {
  if (!destination.types.empty() &&
      (event.type.empty() || !any_glob_matches(destination.types, event.type))) {
    return Message(
        "route.other_type", "{name} takes the type {wanted}, and this one is {found}",
        destination.name, either_of(destination.types),
        quoted_or_missing(event.type.empty() ? std::nullopt : std::optional(event.type)));
  }
  for (const config::Condition& condition : destination.when) {
    const std::optional<std::string> value = request.select(condition.selector);
    if (value && any_glob_matches(condition.globs, *value)) continue;
    return Message("route.other_value", "{name} needs {selector} to be {wanted}, and it is {found}",
                   destination.name, condition.selector.text(), either_of(condition.globs),
                   quoted_or_missing(value));
  }
  return std::nullopt;
}

RoutingDecision decide(const config::Config& config, const store::EventState& event,
                       LazyRequest& request, const std::optional<std::string>& only) {
  RoutingDecision found;
  const std::string& source = current_name(config, event.source);
  for (const auto& [name, destination] : config.destinations) {
    if (only && name != *only) continue;
    if (std::count(destination.from.begin(), destination.from.end(), source) == 0) continue;
    if (auto sentence = why_unwanted(destination, event, request)) {
      found.objections.push_back({name, std::move(*sentence)});
    } else {
      found.destinations.push_back(name);
      if (destination.filter) found.filtered.insert(name);
    }
  }
  found.bytes_loaded = request.bytes_loaded();
  if (!found.destinations.empty()) return found;
  if (!found.objections.empty()) {
    std::vector<Message> notes;
    notes.reserve(found.objections.size());
    for (const auto& objection : found.objections) notes.push_back(objection.note);
    found.note = Message("route.unwanted", "No destination wanted it: {objections}.",
                         Message::list(notes, "; "));
  } else if (only) {
    found.note = Message("route.not_from_source", "{name} does not take events from {source}.",
                         *only, source);
  } else {
    static const Message no_destination("route.none",
                                        "No destination takes events from this source.");
    found.note = no_destination;
  }
  return found;
}

// A batch with everything worked out that need not be on the writer's thread.
struct RoutedBatch {
  struct Opening {
    std::string destination;
    std::string message_id;
    bool is_filtered;
  };

  void add(const config::Config& config, const store::EventState& event,
           const RoutingDecision& found) {
    ++size;
    deliveries += found.destinations.size();
    bytes_loaded += found.bytes_loaded;
    if (found.destinations.empty()) unwanted[found.note].push_back(event.number);
    for (const std::string& name : found.destinations) {
      wanted[event.number].push_back(
          {name, routed_message_id(config, event, name), found.filtered.contains(name)});
      destinations.insert(name);
    }
  }

  void write(store::Connection& db, Time now) const {
    for (const auto& [note, events] : unwanted) {
      store::finish_unrouted(db, events, EventStatus::succeeded, note, now);
    }
    for (const auto& [event, openings] : wanted) {
      if (!store::begin_processing(db, event)) continue;
      for (const Opening& opening : openings) {
        const auto enqueue = opening.is_filtered ? store::enqueue_for_filter : store::enqueue;
        enqueue(db, event, opening.destination, opening.message_id, false, now);
      }
      store::update_event_status(db, event, now);
    }
  }

  std::size_t size = 0;
  std::size_t deliveries = 0;
  std::size_t bytes_loaded = 0;
  std::map<EventNumber, std::vector<Opening>> wanted;
  std::map<Message, std::vector<EventNumber>> unwanted;  // by their note
  std::set<std::string> destinations;
};

}  // namespace

const std::string& current_name(const config::Config& config, const std::string& source) {
  if (config.source(source) != nullptr) return source;
  for (const auto& entry : config.sources) {
    if (entry.second.renamed_from == source) return entry.first;
  }
  return source;
}

RoutingDecision route(store::Store& store, const config::Config& config,
                      const store::EventState& event, const std::optional<std::string>& only) {
  if (event.source == kScriptSource) {
    return store.read([&](auto& db) { return route_script_call(db, config, event.number, only); });
  }
  LazyRequest request(store, event.number);
  return decide(config, event, request, only);
}

RoutingDecision route(const config::Config& config, const Event& event,
                      const std::optional<std::string>& only) {
  LazyRequest request(event);
  return decide(config, {.source = event.source, .type = event.envelope.type}, request, only);
}

std::string routed_message_id(const config::Config& config, const store::EventState& event,
                              const std::string& destination) {
  if (event.id_origin == IdOrigin::random) return random_message_id();
  // A sender's retry may have another body, and may reach another receiver.
  const config::Destination* settings = config.destination(destination);
  const bool id_is_enough = event.id_origin == IdOrigin::sender && settings != nullptr &&
                            settings->traits().merges_receivers;
  return first_message_id(event.source, event.id, id_is_enough ? sha256("") : event.body_sha256,
                          destination);
}

RouterRound route_pending(Context& context, Dispatcher& dispatcher) {
  // Read before the configuration, so that no event meets an older one than that which let it in.
  const auto events = context.store.read(
      [](store::Connection& db) { return store::pending_events(db, kMaxEventsPerBatch); });
  const Dispatcher::ConfigLock in_force = dispatcher.lock_configuration();
  if (events.empty()) return {};

  RoutedBatch batch;
  for (const store::EventState& event : events) {
    batch.add(*in_force.config, event, route(context.store, *in_force.config, event));
    if (batch.bytes_loaded >= kMaxBytesPerBatch || batch.deliveries >= kDeliveriesOpenedAtOnce)
      break;
  }
  context.store.write_or_throw(
      [&](store::Connection& db) { batch.write(db, context.clock.now()); });

  for (const std::string& destination : batch.destinations) dispatcher.wake(destination);
  for (const store::EventState& event : events) context.waiters.signal(event.number);
  return {batch.size, batch.size < events.size() || events.size() == kMaxEventsPerBatch};
}

}  // namespace ukebako::worker
