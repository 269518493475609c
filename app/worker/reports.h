// What the worker tells its callers. Plain values, not synchronised.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/action.h"
#include "model/answer.h"
#include "model/event.h"
#include "model/health.h"

namespace ukebako::worker {

struct DestinationStatus {
  DestinationState state = DestinationState::active;
  std::string reason;  // a sentence; empty when all is well
  std::optional<Time> failing_since;
  std::optional<Time> not_before;  // the next probe, or the end of a Retry-After
};

// Gives the next page of the events that match a query, in any order, and nothing after the last.
// A page may be empty.
using EventPages = std::function<std::optional<std::vector<EventNumber>>()>;

struct BulkCount {
  std::int64_t matched = 0;  // by the query
  std::int64_t count = 0;    // of those, the events that the action applies to
};

enum class BulkState { running, finished, stopped, failed };
constexpr auto names_of(BulkState /*tag*/) {
  return std::to_array<std::string_view>({"running", "finished", "stopped", "failed"});
}

struct BulkJob : BulkCount {
  std::int64_t id = 0;
  Action action;
  std::string query;
  Time started_at;
  BulkState state = BulkState::running;
  std::int64_t done = 0;     // events acted on so far
  std::int64_t refused = 0;  // events in no state for it after all, or skipped by their order
  std::string message;       // why it failed, or else the last refusal
};

}  // namespace ukebako::worker
