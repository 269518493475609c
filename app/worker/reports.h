// What the worker tells its callers. Plain values, not synchronised.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/message.h"
#include "model/action.h"
#include "model/bulk.h"
#include "model/circuit_breaker.h"
#include "model/event.h"
#include "model/reply_result.h"

namespace ukebako::store {
class Connection;
}

namespace ukebako::worker {

// Runs in the write job of a change, if that is made, so that both are stored or neither is.
using AlsoWrite = std::function<void(store::Connection&)>;

struct DestinationStatus {
  DestinationState state = DestinationState::active;
  Message reason;  // a sentence; empty when all is well
  std::optional<Time> failing_since;
  std::optional<Time> not_before;  // the next probe, or the end of a Retry-After
};

// Gives the next page of the events that match a query, in any order, and nothing after the last.
// A page may be empty.
using EventPages = std::function<std::optional<std::vector<EventNumber>>()>;

struct ActionReport {
  Message sentence;
  std::optional<SkipReason> skipped;  // it was carried out, but not all of it will run
};

}  // namespace ukebako::worker
