#include "worker/actions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/judge.h"
#include "store/deliveries.h"
#include "store/destination_state.h"
#include "store/erasure.h"
#include "store/event_states.h"
#include "store/filter_queue.h"
#include "store/lanes.h"
#include "store/payloads.h"
#include "store/renames.h"
#include "store/retention.h"
#include "worker/eligibility.h"
#include "worker/router.h"
#include "worker/try_now.h"

namespace ukebako::worker {
namespace {

constexpr std::size_t kMaxBytesPerAction = 8 * kMiB;

EventActionError not_applicable(Message message, SkipReason reason = SkipReason::not_applicable) {
  return {{ActionError::Kind::not_applicable, std::move(message)}, reason};
}

// What an action needs of a body, worked out before the write.
struct PreparedAction {
  store::EventState event;
  RoutingDecision route;             // for a replay
  std::optional<Envelope> envelope;  // for a release
  Duration dedup_window{};           // for a release
  std::size_t cost = 0;              // of the write, in bytes
};

Result<std::optional<Envelope>, EventActionError> validate_again(store::Store& store,
                                                                 const config::Config& config,
                                                                 const store::EventState& state,
                                                                 bool force) {
  const config::Source* source = config.source(current_name(config, state.source));
  const std::optional<Event> event =
      store.read([&](store::Connection& db) { return store::load_event(db, state.number); });
  if (source == nullptr || !event) {
    if (force) return std::optional<Envelope>();
    return not_applicable(Message("action.no_source",
                                  "Event {event} cannot be judged, since the source {source} is "
                                  "not configured. Force lets it pass.",
                                  state.number, state.source),
                          SkipReason::quarantined);
  }
  const providers::ParsedEvent parsed = config::judge(*source, *event);
  if (parsed.quarantine && !force) {
    return not_applicable(
        Message("action.stays_quarantined",
                "Event {event} stays quarantined. {cause} Change the configuration, or force it.",
                state.number, parsed.quarantine->note),
        SkipReason::quarantined);
  }
  return std::optional(parsed.envelope);
}

Result<PreparedAction, EventActionError> prepare(store::Store& store, const config::Config& config,
                                                 const Action& action, EventNumber number) {
  const auto eligible =
      store.read([&](store::Connection& db) { return check_eligible(db, action, number); });
  if (!eligible) return eligible.error();
  PreparedAction prepared{.event = eligible->event, .cost = eligible->event.body_size};
  if (action.kind == ActionKind::replay) {
    prepared.route = route(store, config, eligible->event, action.destination);
    if (action.destination && prepared.route.destinations.empty()) {
      return not_applicable(
          Message("action.not_replayed", "Event {event} was not replayed. {cause}", number,
                  prepared.route.note),
          SkipReason::unwanted);
    }
  } else if (action.kind == ActionKind::release) {
    auto envelope = validate_again(store, config, eligible->event, action.force);
    if (!envelope) return envelope.error();
    prepared.envelope = *std::move(envelope);
    if (const auto* source = config.source(current_name(config, eligible->event.source))) {
      prepared.dedup_window = source->profile.window();
    }
  } else if (deletes_event(action.kind)) {
    prepared.cost =
        store.read([&](store::Connection& db) { return store::cost_of_deleting(db, number); });
  }
  return prepared;
}

// What is left to do once the write is committed.
struct AfterCommit {
  std::set<std::string> destinations;  // to wake
  std::vector<Delivery> to_interrupt;
};

// Carries out one action inside a write job.
class ActionRunner {
 public:
  ActionRunner(store::Connection& db, const config::Config& config, const Action& action, Time now,
               AfterCommit& after_commit)
      : db_(db), config_(config), action_(action), now_(now), after_commit_(after_commit) {}

  ActionResult run(const PreparedAction& prepared) {
    const EventNumber number = prepared.event.number;
    store::rename_deliveries_of(db_, number);
    const auto subject = check_eligible(db_, action_, number);
    if (!subject) return subject.error();
    if (subject->event.body_sha256 != prepared.event.body_sha256) {
      return not_applicable(Message("action.just_corrected",
                                    "Event {event} was just corrected by its sender.", number));
    }
    ActionReport done;
    switch (action_.kind) {
      case ActionKind::retry: done = retry(*subject); break;
      case ActionKind::replay: done = replay(*subject, prepared.route); break;
      case ActionKind::release: done = release(subject->event, prepared); break;
      case ActionKind::cancel: done = {cancel(*subject)}; break;
      case ActionKind::try_now: done = try_now(*subject); break;
      case ActionKind::remove: return ActionReport{remove(*subject)};
      case ActionKind::erase: return erase(*subject);
    }
    store::add_history(db_, number, action_, done.sentence, now_);
    return done;
  }

 private:
  ActionReport retry(const Eligible& subject) {
    std::vector<std::string> names;
    for (const Delivery& delivery : subject.deliveries) {
      if (delivery.status != DeliveryStatus::failed) continue;
      const auto enqueue =
          store::is_unfiltered(delivery) ? store::enqueue_for_filter : store::enqueue;
      enqueue(db_, delivery.event, delivery.destination, delivery.message_id, action_.force, now_);
      names.push_back(delivery.destination);
    }
    return report_queued(subject.event.number, names);
  }

  ActionReport replay(const Eligible& subject, const RoutingDecision& found) {
    const std::vector<std::string>& names = found.destinations;
    if (names.empty())
      return {Message("action.nothing_queued", "Nothing was queued.").then(found.note),
              SkipReason::unwanted};
    for (const Delivery& delivery : subject.deliveries) {
      const bool is_wanted = std::count(names.begin(), names.end(), delivery.destination) > 0;
      if (is_wanted || delivery.status != DeliveryStatus::failed) continue;
      const Transition transition =
          ended(delivery, EndReason::unwanted,
                Message("delivery.unwanted", "It had failed, and a replay no longer led here."));
      store::apply_transition(db_, delivery, transition, now_);
    }
    for (const std::string& name : names) {
      const auto enqueue =
          found.filtered.contains(name) ? store::enqueue_for_filter : store::enqueue;
      enqueue(db_, subject.event.number, name, random_message_id(), action_.force, now_);
    }
    return report_queued(subject.event.number, names);
  }

  ActionReport try_now(const Eligible& subject) {
    for (const Delivery& delivery : subject.deliveries) {
      if (delivery.due_at) after_commit_.destinations.insert(delivery.destination);
    }
    return try_deliveries_now(db_, config_, subject.deliveries, now_);
  }

  // The guard of an order may have skipped a delivery at once, which the operator should hear.
  ActionReport report_queued(EventNumber event, const std::vector<std::string>& names) {
    store::update_event_status(db_, event, now_);
    std::vector<Message> sentences;
    std::vector<std::string> queued;
    std::optional<SkipReason> skipped;
    for (const std::string& name : names) {
      const Delivery delivery = store::find_delivery(db_, event, name).value();
      if (delivery.is_open()) {
        queued.push_back(name);
        after_commit_.destinations.insert(name);
      } else {
        skipped =
            delivery.end_reason == EndReason::stale ? SkipReason::stale : SkipReason::superseded;
        sentences.push_back(
            skipped == SkipReason::stale
                ? Message("action.stale",
                          "Skipped at {name} as stale; a forced replay would run it.", name)
                : Message("action.superseded",
                          "Skipped at {name} as superseded; a forced replay would run it.", name));
      }
    }
    if (!queued.empty()) {
      if (skipped) skipped = SkipReason::partly;
      const std::string at = join(queued, ", ");
      sentences.insert(
          sentences.begin(),
          action_.kind == ActionKind::retry
              ? Message("action.retry_queued", "Queued for a retry at {names}.", at)
              : Message("action.replay_queued", "Queued for a replay at {names}.", at));
    }
    return {Message::sentences(sentences), skipped};
  }

  ActionReport release(const store::EventState& event, const PreparedAction& prepared) {
    const std::optional<Envelope>& envelope = prepared.envelope;
    store::release_from_quarantine(db_, event.number, envelope);
    const bool has_found_id =
        event.id_origin == IdOrigin::broken && envelope && envelope->id_origin != IdOrigin::broken;
    if (!has_found_id) return {Message("action.released", "Released.")};
    if (store::adopt_id(db_, event, *envelope, prepared.dedup_window, now_)) {
      return {Message("action.released_with_id", "Released under its real id, {id}.",
                      in_quotes(envelope->id))};
    }
    Message note =
        Message("action.duplicate", "Its real id, {id}, had arrived before, so it is a duplicate.",
                in_quotes(envelope->id));
    store::finish_unrouted(db_, {&event.number, 1}, EventStatus::succeeded, note, now_);
    return {std::move(note), SkipReason::duplicate};
  }

  // A running delivery stays open until its attempt has really ended, so its lane does too.
  Message cancel(const Eligible& subject) {
    if (subject.event.status == EventStatus::pending) {
      Message note = Message("action.cancelled_unrouted", "Cancelled before it was routed.");
      store::finish_unrouted(db_, {&subject.event.number, 1}, EventStatus::failed, note, now_);
      return note;
    }
    std::vector<std::string> names;
    for (const Delivery& delivery : subject.deliveries) {
      if (!delivery.is_open()) continue;
      names.push_back(delivery.destination);
      if (delivery.status == DeliveryStatus::processing) {
        store::mark_cancelled(db_, delivery.id);
        after_commit_.to_interrupt.push_back(delivery);
      } else {
        store::apply_transition(db_, delivery, cancelled(delivery), now_);
        leave_lane(delivery);
      }
    }
    return Message("action.cancelled", "Cancelled at {names}.", join(names, ", "));
  }

  Message remove(const Eligible& subject) {
    const auto remove_event =
        action_.kind == ActionKind::erase ? store::erase_event : store::delete_event;
    remove_event(db_, subject.event.number);
    for (const Delivery& delivery : subject.deliveries) {
      if (delivery.is_open()) leave_lane(delivery);
    }
    return Message("action.deleted", "Deleted.");
  }

  // A running attempt could still add rows, so it must end first.
  ActionResult erase(const Eligible& subject) {
    const auto is_running = [](const Delivery& delivery) {
      return delivery.status == DeliveryStatus::processing;
    };
    if (std::any_of(subject.deliveries.begin(), subject.deliveries.end(), is_running)) {
      return not_applicable(cancel(subject));
    }
    return ActionReport{remove(subject)};
  }

  void leave_lane(const Delivery& delivery) {
    store::advance_lane(db_, delivery, now_);
    after_commit_.destinations.insert(delivery.destination);
  }

  store::Connection& db_;
  const config::Config& config_;
  const Action& action_;
  const Time now_;
  AfterCommit& after_commit_;
};

}  // namespace

std::optional<ActionError> check_action(Context& context, const Action& action) {
  if (!action.destination) return std::nullopt;
  if (action.kind == ActionKind::release || deletes_event(action.kind)) {
    return not_applicable(Message(
        "action.whole_event", "A {action} concerns the whole event, so it takes no destination.",
        name_of(action.kind)));
  }
  return check_destination(context, *action.destination);
}

std::optional<ActionError> check_destination(Context& context, const std::string& name) {
  const auto config = context.live.get();
  if (config->destination(name) != nullptr ||
      context.store.read([&](store::Connection& db) { return store::has_deliveries(db, name); })) {
    return std::nullopt;
  }
  const std::vector<std::string_view> names = keys_of(config->destinations);
  return ActionError{ActionError::Kind::not_found,
                     Message("action.no_destination", "There is no destination {name}.{hint}",
                             in_quotes(name), did_you_mean(name, names))};
}

Result<std::vector<ActionResult>> run_action(Context& context, Dispatcher& dispatcher,
                                             const Action& action,
                                             std::span<const EventNumber> events,
                                             const RecordResults& record) {
  const Dispatcher::ConfigLock in_force = dispatcher.lock_configuration();
  std::vector<Result<PreparedAction, EventActionError>> prepared_actions;
  std::size_t bytes = 0;
  for (const EventNumber event : events) {
    prepared_actions.push_back(prepare(context.store, *in_force.config, action, event));
    if (prepared_actions.back()) bytes += prepared_actions.back()->cost;
    if (bytes >= kMaxBytesPerAction) break;
  }

  AfterCommit after_commit;
  auto results = context.store.write([&](store::Connection& db) {
    ActionRunner runner(db, *in_force.config, action, context.clock.now(), after_commit);
    std::vector<ActionResult> done;
    done.reserve(prepared_actions.size());
    for (const auto& prepared : prepared_actions) {
      done.push_back(prepared ? runner.run(*prepared) : prepared.error());
    }
    if (record) record(db, done);
    return done;
  });
  if (!results) return results;
  for (const std::string& name : after_commit.destinations) dispatcher.wake(name);
  for (const Delivery& delivery : after_commit.to_interrupt) {
    if (DestinationQueue* queue = dispatcher.find(delivery.destination)) queue->interrupt(delivery);
  }
  return results;
}

}  // namespace ukebako::worker
