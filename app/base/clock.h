// Time, behind a seam so that tests can move it. Clocks are safe from any thread.
#pragma once

#include <chrono>
#include <cstdint>

namespace ukebako {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;  // for moments that are stored; it can jump
using SteadyTime = std::chrono::steady_clock::time_point;  // for deadlines and rates

using namespace std::chrono_literals;

constexpr Time from_unix_ms(std::int64_t milliseconds) { return Time(Duration(milliseconds)); }
constexpr std::int64_t to_unix_ms(Time time) { return time.time_since_epoch().count(); }
constexpr std::int64_t to_unix_seconds(Time time) { return to_unix_ms(time) / 1000; }

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time now() const = 0;
  virtual SteadyTime steady() const = 0;
};

const Clock& system_clock();

}  // namespace ukebako
