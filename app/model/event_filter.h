// Which events a query asks for. Plain values, not synchronised.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"

namespace ukebako {

struct Criterion {
  enum class Subject {
    source,
    type,  // a glob
    status,
    event_id,
    entity,
    quarantined,  // for any reason
    reason,
    failed_destination,
  };

  Subject subject;
  std::string value;
};

// An event matches if all of this holds. An empty filter matches every event.
struct EventFilter {
  std::vector<std::vector<Criterion>> required;  // of each list, at least one
  std::vector<Criterion> excluded;
  std::optional<Time> from;   // received at this moment or later
  std::optional<Time> until;  // received before this moment
  std::vector<std::string> words;
};

}  // namespace ukebako
