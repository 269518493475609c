#include "model/ordering.h"

#include <fmt/core.h>

namespace ukebako {
namespace {

// Only an event that was caught up is compared by time, so a clock that is set back never makes a
// new event look old.
bool was_sent_before(const Place& arrived_later, const Place& other) {
  return arrived_later.sent_at &&
         *arrived_later.sent_at < other.sent_at.value_or(other.received_at);
}

bool is_older(const Place& a, const Place& b) {
  if (a.sequence && b.sequence && *a.sequence != *b.sequence) return *a.sequence < *b.sequence;
  return a.event < b.event ? !was_sent_before(b, a) : was_sent_before(a, b);
}

}  // namespace

bool is_overtaken(Order order, const Place& place, const Place& bar) {
  if (place.event == bar.event) return false;
  if (order == Order::latest) return is_older(place, bar);
  return order == Order::sequence && place.sequence && bar.sequence &&
         *place.sequence <= *bar.sequence;
}

std::string why_overtaken(Order order, const Place& place, const Place& bar) {
  if (order == Order::latest) return fmt::format("Event {} is newer.", bar.event);
  return fmt::format("Its sequence is {}, and event {} was already attempted with sequence {}.",
                     place.sequence.value(), bar.event, bar.sequence.value());
}

}  // namespace ukebako
