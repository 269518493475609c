#include "worker/queue_clock.h"

#include <chrono>

#include "base/log.h"
#include "base/units.h"
#include "store/destination_state.h"

namespace ukebako::worker {

Duration QueueClock::uptime() const {
  return std::chrono::floor<Duration>(clock_.steady().time_since_epoch());
}

void QueueClock::follow(store::Store& store) {
  constexpr Duration kSmallestJump = 2s;
  const Time before = origin_;
  const Duration jump = wall_origin() - before;
  if (std::chrono::abs(jump) < kSmallestJump) return;

  // Set inside the job, so that no other job sees the new time with the old waits.
  const Result<> shifted = store.write([&](store::Connection& db) {
    store::shift_waits(db, jump);
    origin_ = before + jump;
  });
  if (!shifted) {
    origin_ = before;
    return;
  }
  log::warning("The clock was set {} by {}. Waiting retries keep the length of their waits.",
               jump > 0ms ? "forward" : "back", format_duration(std::chrono::abs(jump)));
}

}  // namespace ukebako::worker
