// Actions on many events, in the background and a batch at a time. A job's progress is stored in
// the transaction of each batch, so after a restart it goes on, and acts on no event twice. Safe
// from any thread.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/mutex.h"
#include "model/bulk.h"
#include "worker/context.h"
#include "worker/dispatcher.h"
#include "worker/reports.h"

namespace ukebako::worker {

// See the same functions of Worker.
class BulkJobs {
 public:
  BulkJobs(Context& context, Dispatcher& dispatcher) : context_(context), dispatcher_(dispatcher) {}

  Result<BulkJob, ActionError> select(const BulkRequest& request, EventNumber up_to,
                                      const EventPages& pages);
  Result<BulkJob, ActionError> start(const BulkRequest& request, std::string_view selection);
  Result<BulkJob, ActionError> find(std::int64_t id) const;
  Result<BulkJob, ActionError> stop(std::int64_t id, const AlsoWrite& also);

  // Does one batch of the oldest running job, and tells whether there was one.
  bool run_once();

 private:
  void work_on(BulkJob job);

  Context& context_;
  Dispatcher& dispatcher_;
  Mutex working_;  // held while a running job is changed
};

}  // namespace ukebako::worker
