// Try now: retries run before they are due, and a wait of their destination ends with theirs. Each
// still uses its place in the retry schedule. The caller wakes the destinations.
#pragma once

#include <span>
#include <string>

#include "model/delivery.h"
#include "worker/context.h"
#include "worker/reports.h"

namespace ukebako::worker {

// For those of `deliveries` that wait for a retry. For use inside Store::write.
ActionReport try_deliveries_now(store::Connection& db, const config::Config& config,
                                std::span<const Delivery> deliveries, Time now);

// For all that wait for a destination. Safe from any thread, but not from inside a write job.
Result<Message, ActionError> try_destination_now(Context& context, const std::string& name,
                                                 const AlsoWrite& also);

}  // namespace ukebako::worker
