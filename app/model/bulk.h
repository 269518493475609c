// An action on many events: which events were selected, and what became of them.
// Plain values, not synchronised.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/message.h"
#include "model/action.h"
#include "model/query_words.h"

namespace ukebako {

// Why an action did not have its usual effect on an event.
enum class SkipReason {
  deleted,         // the event no longer exists
  not_applicable,  // it is no longer in a state for the action
  quarantined,     // a release: it still fails its source's checks
  duplicate,       // a release: its real id had arrived before
  unwanted,        // a replay: no destination takes it
  stale,           // a retry or replay that `order = "sequence"` rules out
  superseded,      // the same for `order = "latest"`
  paused,          // a try-now: its destination is paused, disabled or cannot be used
  partly,          // it was queued at some destinations, and skipped at others
};
constexpr auto names_of(SkipReason /*tag*/) {
  return std::to_array<std::string_view>({"deleted", "not_applicable", "quarantined", "duplicate",
                                          "unwanted", "stale", "superseded", "paused", "partly"});
}

// Events that an action applies to, but that the operator may not have meant: those cancelled on
// purpose for a retry, and those in quarantine for a delete or an erasure.
enum class SpecialKind { cancelled, quarantined };
constexpr auto names_of(SpecialKind /*tag*/) {
  return std::to_array<std::string_view>({"cancelled", "quarantined"});
}

struct BulkRequest {
  Action action;
  std::string query;
  std::set<SpecialKind> leave_out;
  QueryWords words;  // of the query, for an erasure
};

// What a job has in place of its query once an erasure has run.
constexpr std::string_view kErasedQuery = "…";

// A job is `selected` from its dry run until it is confirmed.
enum class BulkState { selected, running, done, stopped, failed };
constexpr auto names_of(BulkState /*tag*/) {
  return std::to_array<std::string_view>({"selected", "running", "done", "stopped", "failed"});
}

struct BulkJob {
  std::int64_t id = 0;
  std::string selection;  // a random text that stands for its events
  Action action;
  std::string query;  // an erasure has only a hash of it, until it starts
  BulkState state = BulkState::selected;

  std::int64_t up_to = 0;                     // the highest event number that was considered
  std::int64_t matched = 0;                   // by the query
  std::int64_t count = 0;                     // of those, the events to act on
  std::map<SpecialKind, std::int64_t> kinds;  // among the matched, whether left out or not

  std::int64_t changed = 0;
  std::map<SkipReason, std::int64_t> skips;
  std::int64_t rows = 0;  // that an erasure has removed; in its dry run, that its events added
  Message message;        // why it failed or an erasure waits, or why the last event was skipped

  // `rows` by book and sheet. Only a dry run has it, since a sheet's name may be a customer's.
  std::map<std::pair<std::string, std::string>, std::int64_t> rows_by_sheet;

  std::int64_t skipped() const {
    std::int64_t sum = 0;
    for (const auto& entry : skips) sum += entry.second;
    return sum;
  }
};

}  // namespace ukebako
