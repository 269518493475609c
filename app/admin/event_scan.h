// Goes through the events that match a filter, newest first. It takes many short reads, since a
// long one would keep the WAL from being reused. For one thread at a time.
#pragma once

#include <optional>
#include <vector>

#include "model/event_filter.h"
#include "store/event_search.h"
#include "store/event_views.h"
#include "store/readers.h"

namespace ukebako::admin {

constexpr std::int64_t kDefaultPageSize = 50;
constexpr std::int64_t kMaxPageSize = 500;

struct EventPage {
  std::vector<store::EventSummary> events;
  std::optional<EventNumber> cursor;     // the next page has the events below this number
  std::optional<Time> searched_back_to;  // if the time ran out before the page was full
};

class EventScan {
 public:
  EventScan(store::Readers& readers, const Clock& clock, EventFilter filter,
            store::EventRange range = {})
      : readers_(readers), clock_(clock), filter_(std::move(filter)), rest_(range) {}

  bool is_done() const { return rest_.empty(); }

  // What one short read finds, which may be nothing although more is to come.
  std::vector<EventNumber> next(std::size_t limit);

  // Reads on until the page is full, the scan is done or the budget, if there is one, is spent.
  EventPage next_page(std::size_t limit, std::optional<Duration> budget);

  store::Readers& readers() const { return readers_; }

 private:
  std::vector<EventNumber> find(store::Connection& db, std::size_t limit);

  store::Readers& readers_;
  const Clock& clock_;
  EventFilter filter_;
  store::EventRange rest_;
};

}  // namespace ukebako::admin
