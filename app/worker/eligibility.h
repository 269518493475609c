// Whether an action applies to an event. The count of a bulk action and the action itself ask the
// same question. For use inside Store::read or Store::write.
#pragma once

#include <vector>

#include "base/result.h"
#include "model/action.h"
#include "model/delivery.h"
#include "store/event_states.h"

namespace ukebako::worker {

struct Eligible {
  store::EventState event;
  std::vector<Delivery> deliveries;  // all, or only that to the action's destination
};

Result<Eligible, Refusal> check_eligible(store::Connection& db, const Action& action,
                                         EventNumber number);

}  // namespace ukebako::worker
