// The SQL of bulk jobs and of the events that each has selected. For use inside Store::read or
// Store::write.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/bulk.h"
#include "model/event.h"
#include "store/connection.h"

namespace ukebako::store {

// A bit for each number, so that ten million events take little more than a megabyte.
struct SelectedEvents {
  struct Block {
    std::int64_t count = 0;
    std::string bits;
  };

  void insert(EventNumber event, std::optional<SpecialKind> kind);

  // By the first number of the block, and the kind of its events.
  std::map<std::pair<EventNumber, std::optional<SpecialKind>>, Block> blocks;
};

// Stores a job that is `selected`, and returns its id. Old jobs make room for it.
std::int64_t add_bulk_job(Connection& db, const BulkJob& job, const SelectedEvents& events);

// Makes it `running`, or `done` if no event is left. An erasure runs even then, for the bytes of
// what was deleted earlier.
void start_bulk_job(Connection& db, std::int64_t id, const BulkRequest& request, Time now);

// Stores the state, the counts and the message. `reached` is the last event dealt with, if any was.
void save_bulk_progress(Connection& db, const BulkJob& job, std::optional<EventNumber> reached);

// It stays `running`, but next_bulk_events() gives no more. For a job that goes from the newest.
void drop_next_bulk_events(Connection& db, std::int64_t id);

void count_erased_rows(Connection& db, std::int64_t id, std::int64_t rows);

// Any query or message may name the person who is being erased. Selections of other actions go
// whole, since they could no longer be confirmed.
void forget_bulk_queries(Connection& db);

std::optional<BulkJob> load_bulk_job(Connection& db, std::int64_t id);
std::optional<BulkJob> find_bulk_job(Connection& db, std::string_view selection);
std::vector<BulkJob> running_bulk_jobs(Connection& db);  // in the order in which they started

// The events that a job has yet to deal with: the lowest in rising order, or the highest in falling
// order.
std::vector<EventNumber> next_bulk_events(Connection& db, std::int64_t id, bool from_newest,
                                          std::size_t limit);

// Of all the events that a job has selected, in rising order.
std::vector<EventNumber> bulk_events_after(Connection& db, std::int64_t id, EventNumber after,
                                           std::size_t limit);

}  // namespace ukebako::store
