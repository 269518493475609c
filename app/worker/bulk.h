// Actions on many events, in the background and a batch at a time. A job lives in memory: after a
// restart, what it did stays done, and the rest takes a new job. Safe from any thread.
#pragma once

#include <bitset>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "worker/context.h"
#include "worker/outlets.h"
#include "worker/reports.h"

namespace ukebako::worker {

// See the same functions of Worker.
class BulkJobs {
 public:
  BulkJobs(Context& context, Outlets& outlets) : context_(context), outlets_(outlets) {}

  Result<BulkCount, Refusal> count(const Action& action, const EventPages& pages);
  Result<BulkJob, Refusal> start(const Action& action, std::string query, const EventPages& pages);
  std::vector<BulkJob> list() const;
  std::optional<BulkJob> stop(std::int64_t id);

  // Does one batch of the oldest running job, and tells whether there was one.
  bool run_once();

 private:
  // A bit for each number, so that ten million events take little more than a megabyte.
  class EventSet {
   public:
    void insert(EventNumber event) { blocks_[event / kBlock].set(event % kBlock); }
    void erase(EventNumber event);
    bool empty() const { return blocks_.empty(); }

    // Some of the lowest in rising order, or of the highest in falling order.
    std::vector<EventNumber> batch(bool from_newest) const;

   private:
    static constexpr EventNumber kBlock = 1024;
    std::map<EventNumber, std::bitset<kBlock>> blocks_;
  };

  struct Job {
    BulkJob report;
    EventSet remaining;
  };

  Result<Job, Refusal> select(const Action& action, const EventPages& pages);
  void work_on(Job& job);

  Context& context_;
  Outlets& outlets_;

  std::mutex working_;  // held for a whole batch, and taken before mutex_
  mutable std::mutex mutex_;
  std::list<Job> jobs_;       // oldest first; guarded by mutex_, but `remaining` by working_
  std::int64_t last_id_ = 0;  // guarded by mutex_
};

}  // namespace ukebako::worker
