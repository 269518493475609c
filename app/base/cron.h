// A cron expression of five fields. Immutable, so safe from any thread.
#pragma once

#include <bitset>
#include <optional>
#include <string_view>

#include "base/calendar.h"
#include "base/result.h"

namespace ukebako {

class Cron {
 public:
  // Refuses one that never fires, too.
  static Result<Cron> parse(std::string_view text);

  // Where daylight saving skips a time, it comes at the end of the gap, and where it repeats one,
  // only the first counts. But an expression for every hour just follows the clock through both.
  std::optional<Time> next_after(Time time, const TimeZone& zone) const;

 private:
  using Values = std::bitset<64>;

  Cron() = default;

  Values minutes_;
  Values hours_;
  Values days_;
  Values months_;
  Values weekdays_;                // from Sunday
  bool takes_either_day_ = false;  // both fields of days are given
};

}  // namespace ukebako
