// Gives QuickJS's Date a time zone. QuickJS asks localtime_r, which knows one zone for the whole
// process, so the linker routes that call here (--wrap). Each thread has its own setting.
#pragma once

#include "base/calendar.h"

namespace ukebako::script {

// While it lives, local time on this thread is that of `zone`, which outlives it.
class LocalTime {
 public:
  explicit LocalTime(const TimeZone& zone);
  LocalTime(const LocalTime&) = delete;
  LocalTime& operator=(const LocalTime&) = delete;
  ~LocalTime();

 private:
  const TimeZone* before_;
};

}  // namespace ukebako::script
