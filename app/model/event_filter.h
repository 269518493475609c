// Which events a query asks for. Plain values, not synchronised.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/selector.h"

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
    partly_failed,  // a delivery has failed, and another is still open
    number,
    message_id,
    destination,
    failed_destination,
    waiting_destination,
  };

  Subject subject;
  std::string value;
};

// A value in the request, which only reading it can tell.
struct FieldCriterion {
  Selector selector;
  std::vector<std::string> globs;  // at least one must match, or if it is negated, none
  bool is_negated = false;
};

// An event matches if all of this holds. An empty filter matches every event.
struct EventFilter {
  std::vector<std::vector<Criterion>> required;  // of each list, at least one
  std::vector<Criterion> excluded;
  std::optional<Time> from;   // received at this moment or later
  std::optional<Time> until;  // received before this moment
  std::vector<std::string> words;
  std::vector<FieldCriterion> fields;

  bool empty() const {
    return required.empty() && excluded.empty() && !from && !until && words.empty() &&
           fields.empty();
  }
};

}  // namespace ukebako
