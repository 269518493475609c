// The time that stored waits are measured in. It is the wall clock, except that it follows a jump
// only together with those waits, so each keeps its length. Safe from any thread.
#pragma once

#include <atomic>

#include "base/clock.h"
#include "store/store.h"

namespace ukebako::worker {

class QueueClock {
 public:
  explicit QueueClock(const Clock& clock) : clock_(clock), origin_(wall_origin()) {}

  // Inside a write job, it agrees with the waits that the job sees.
  Time now() const { return origin_.load() + uptime(); }

  // Catches up with the wall clock if that has been set. For one thread at a time.
  void follow(store::Store& store);

 private:
  Duration uptime() const;
  Time wall_origin() const { return clock_.now() - uptime(); }

  const Clock& clock_;
  std::atomic<Time> origin_;
};

}  // namespace ukebako::worker
