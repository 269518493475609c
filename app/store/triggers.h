// The SQL of scripts' triggers. For use inside Store::read or Store::write.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/trigger.h"
#include "store/connection.h"

namespace ukebako::store {

struct StoredTrigger : Trigger {
  std::string destination;

  // Of its last firing.
  std::optional<Time> fired_at;
  std::optional<EventNumber> last_event;      // none once that has been deleted
  std::optional<DeliveryStatus> last_status;  // the same
  int last_attempts = 0;
};

// Each destination's configured triggers come first, and then the script's own, oldest first.
std::vector<StoredTrigger> load_triggers(Connection& db);
std::vector<StoredTrigger> load_triggers_of(Connection& db, std::string_view destination);

// Adds it, or changes it and keeps its last firing.
void save_trigger(Connection& db, std::string_view destination, const Trigger& trigger);
void delete_trigger(Connection& db, std::string_view destination, std::string_view id);
void record_firing(Connection& db, const StoredTrigger& trigger, EventNumber event, Time now);

}  // namespace ukebako::store
