#include "admin/event_scan.h"

namespace ukebako::admin {

std::vector<EventNumber> EventScan::find(store::Connection& db, std::size_t limit) {
  constexpr Duration kShortRead = 50ms;
  const SteadyTime end = clock_.steady() + kShortRead;
  store::FoundEvents found =
      store::find_events(db, filter_, rest_, limit, [&] { return clock_.steady() >= end; });
  rest_ = found.rest;
  return std::move(found.numbers);
}

std::vector<EventNumber> EventScan::next(std::size_t limit) {
  return readers_.read([&](store::Connection& db) { return find(db, limit); });
}

EventPage EventScan::next_page(std::size_t limit, std::optional<Duration> budget) {
  const SteadyTime end = budget ? clock_.steady() + *budget : SteadyTime::max();
  EventPage page;
  while (!is_done() && page.events.size() < limit && !page.searched_back_to) {
    // In the same read as the search, so that each event is shown as it was when it matched.
    readers_.read([&](store::Connection& db) {
      for (auto& event : store::event_summaries(db, find(db, limit - page.events.size()))) {
        page.events.push_back(std::move(event));
      }
      if (!is_done() && page.events.size() < limit && clock_.steady() >= end) {
        page.searched_back_to = store::first_arrival_above(db, rest_.highest);
      }
    });
  }
  if (!is_done()) page.cursor = rest_.highest + 1;
  return page;
}

}  // namespace ukebako::admin
