#include "base/clock.h"

namespace ukebako {

const Clock& system_clock() {
  static const class : public Clock {
    Time now() const override {
      return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
    }
    SteadyTime steady() const override { return std::chrono::steady_clock::now(); }
  } clock{};
  return clock;
}

}  // namespace ukebako
