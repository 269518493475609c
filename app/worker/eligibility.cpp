#include "worker/eligibility.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/message.h"
#include "store/deliveries.h"

namespace ukebako::worker {
namespace {

std::optional<Message> why_ineligible(const Action& action, const Eligible& subject) {
  const auto has = [&](DeliveryStatus status) {
    return std::any_of(subject.deliveries.begin(), subject.deliveries.end(),
                       [status](const Delivery& delivery) { return delivery.status == status; });
  };
  const bool is_unrouted = subject.event.status == EventStatus::pending;
  const bool is_open = has(DeliveryStatus::pending) || has(DeliveryStatus::processing);
  const EventNumber event = subject.event.number;
  const Message to =
      action.destination ? Message("action.to", " to {destination}", *action.destination) : "";

  if (action.kind == ActionKind::erase) return std::nullopt;
  if (action.kind == ActionKind::remove) {
    if (!has(DeliveryStatus::processing)) return std::nullopt;
    return Message("action.running",
                   "Event {event} is running. Cancel it, or wait until its attempt ends.", event);
  }
  if (action.kind == ActionKind::release) {
    if (subject.event.is_quarantined) return std::nullopt;
    return Message("action.not_quarantined", "Event {event} is not quarantined.", event);
  }
  if (subject.event.is_quarantined) {
    return Message("action.quarantined", "Event {event} is quarantined. Release it, or delete it.",
                   event);
  }
  if (action.kind == ActionKind::retry) {
    if (has(DeliveryStatus::failed)) return std::nullopt;
    if (is_open || is_unrouted) {
      return Message("action.still_open", "Event {event} is still being delivered{to}.", event, to);
    }
    return Message("action.nothing_failed",
                   "Event {event} has no failed delivery{to}. Replay it to run it again.", event,
                   to);
  }
  if (action.kind == ActionKind::try_now) {
    const auto awaits_retry = [](const Delivery& delivery) { return delivery.due_at.has_value(); };
    if (std::any_of(subject.deliveries.begin(), subject.deliveries.end(), awaits_retry)) {
      return std::nullopt;
    }
    return Message("action.no_retry_waits",
                   "Event {event} has no delivery{to} that waits for a retry.", event, to);
  }
  if (action.kind == ActionKind::replay) {
    if (!is_open && !is_unrouted) return std::nullopt;
    return Message("action.cancel_first",
                   "Event {event} is still being delivered{to}. Cancel it, or wait until it ends.",
                   event, to);
  }
  if (is_open || (is_unrouted && !action.destination)) return std::nullopt;
  return Message("action.nothing_open", "Event {event} has no waiting or running delivery{to}.",
                 event, to);
}

}  // namespace

Result<Eligible, EventActionError> check_eligible(store::Connection& db, const Action& action,
                                                  EventNumber number) {
  const std::optional<store::EventState> event = store::load_event_state(db, number);
  if (!event) {
    return EventActionError{{ActionError::Kind::not_found,
                             Message("event.missing", "There is no event {number}.", number)},
                            SkipReason::deleted};
  }

  Eligible subject{*event, store::deliveries_of_event(db, number)};
  if (action.destination) {
    std::erase_if(subject.deliveries, [&](const Delivery& delivery) {
      return delivery.destination != *action.destination;
    });
  }
  if (const auto problem = why_ineligible(action, subject)) {
    return EventActionError{{ActionError::Kind::not_applicable, *problem}};
  }
  return subject;
}

std::optional<SpecialKind> special_kind(const Action& action, const Eligible& subject) {
  const auto was_cancelled = [](const Delivery& delivery) {
    return delivery.status == DeliveryStatus::failed && delivery.end_reason == EndReason::cancelled;
  };
  if (action.kind == ActionKind::retry &&
      std::any_of(subject.deliveries.begin(), subject.deliveries.end(), was_cancelled)) {
    return SpecialKind::cancelled;
  }
  if (deletes_event(action.kind) && subject.event.is_quarantined) {
    return SpecialKind::quarantined;
  }
  return std::nullopt;
}

}  // namespace ukebako::worker
