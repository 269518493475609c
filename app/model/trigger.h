// A timed function of a script, and the rules for when it is due. Plain values, not synchronised.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace ukebako {

// The source of the events that call a script's function, for a trigger or by hand. Its name can
// be in no `from`. Such an event has the function as its type, and a firing has the trigger's id as
// its entity and the time due as its `occurred_at`.
constexpr std::string_view kScriptSource = "ukebako.script";

// Schedules by their functions.
using ConfiguredTriggers = std::map<std::string, std::string>;

struct Trigger {
  std::string id;  // for a configured trigger, its function
  std::string function;
  bool is_configured = false;           // or else the script has made it
  std::optional<std::string> schedule;  // a cron expression or a duration; none: it fires once
  int every = 1;                        // 2 takes every second time of a cron expression
  std::string time_zone;
  Time planned_at;             // when `due_at` was worked out
  std::optional<Time> due_at;  // none: it fires no more
};

Result<> check_function_name(std::string_view name);
Result<> check_schedule(std::string_view schedule);

bool follows_time_zone(const Trigger& trigger);  // as a cron expression does

// With the first time of its schedule after `now`.
Trigger started(Trigger trigger, Time now);

// With the first time after `now` that keeps its rhythm. All that were due until then are passed.
Trigger advanced(Trigger trigger, Time now);

// Whether the clock has been set back so far that the trigger should start afresh.
bool is_ahead_of_clock(const Trigger& trigger, Time now);

}  // namespace ukebako
