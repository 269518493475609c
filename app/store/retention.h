// Removing what has expired, a little at a time. For use inside Store::read or Store::write.
#pragma once

#include <optional>
#include <vector>

#include "model/event.h"
#include "store/connection.h"

namespace ukebako::store {

// Finished events of one status, of which quarantined ones never expire.
struct Expiry {
  EventStatus status;
  Time finished_before;
};

// About how much work it is to delete an event with all that belongs to it, in bytes.
std::size_t cost_of_deleting(Connection& db, EventNumber number);

struct ExpiredEvents {
  std::vector<EventNumber> numbers;  // few and small enough for one write
  std::size_t bytes = 0;
  std::optional<EventNumber> resume_after;  // none at the end
};

ExpiredEvents find_expired_events(Connection& db, const Expiry& expiry, EventNumber after);

// Passes over any that has been retried or replayed since it was found. Returns how many went.
int remove_expired_events(Connection& db, const Expiry& expiry, const ExpiredEvents& events);

// Rows that expire by one time of their own.
enum class Dated { tombstones, nonces, cached_values, activity, missed_deliveries, audit_log };

bool has_dated_rows(Connection& db, Dated rows, Time before);
void remove_some_dated_rows(Connection& db, Dated rows, Time before);

// The pages by which the file can shrink.
int unused_pages(Connection& db);

// The file itself shrinks at the next checkpoint.
void release_some_unused_pages(Connection& db);

}  // namespace ukebako::store
