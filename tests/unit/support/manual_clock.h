// A clock that moves only when told. Safe from any thread.
#pragma once

#include <atomic>

#include "base/clock.h"

namespace ukebako::test {

class ManualClock : public Clock {
 public:
  Time now() const override { return from_unix_ms(1'790'000'000'000 + elapsed_ms_ + jumped_ms_); }
  SteadyTime steady() const override { return SteadyTime(1h + Duration(elapsed_ms_)); }

  void advance(Duration duration) { elapsed_ms_ += duration.count(); }

  // Sets the wall clock alone, as an operator or NTP would.
  void jump(Duration duration) { jumped_ms_ += duration.count(); }

 private:
  std::atomic<std::int64_t> elapsed_ms_ = 0;
  std::atomic<std::int64_t> jumped_ms_ = 0;
};

}  // namespace ukebako::test
