#include "model/trigger.h"

#include <algorithm>
#include <cctype>

#include "base/calendar.h"
#include "base/cron.h"
#include "base/units.h"
#include "base/utf8.h"

namespace ukebako {
namespace {

constexpr std::size_t kLongestFunctionName = 200;
constexpr Duration kShortestInterval = 1s;

// After a smaller step back, a cron expression waits, so that no time fires twice. A larger one
// means that the clock was wrong.
constexpr Duration kLargestStepBack = 3h;

std::optional<Duration> interval_of(const Trigger& trigger) {
  const Result<Duration> interval = parse_duration(trigger.schedule.value_or(""));
  return interval ? std::optional(*interval) : std::nullopt;
}

// The `count`th time of its cron expression after `time`.
std::optional<Time> cron_time_after(const Trigger& trigger, Time time, int count) {
  const Result<Cron> cron = Cron::parse(trigger.schedule.value_or(""));
  if (!cron) return std::nullopt;
  const TimeZone zone = TimeZone::named(trigger.time_zone).value_or(TimeZone());
  std::optional<Time> next = time;
  for (int i = 0; i < count && next; ++i) next = cron->next_after(*next, zone);
  return next;
}

}  // namespace

Result<> check_function_name(std::string_view name) {
  const auto is_allowed = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte >= 0x80;
  };
  if (!name.empty() && name.size() <= kLongestFunctionName && printable(name) == name &&
      std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
      std::all_of(name.begin(), name.end(), is_allowed)) {
    return Done{};
  }
  return Error{Message("trigger.bad_function",
                       "{name} cannot be the name of a function. Write it with no brackets, such "
                       "as sendDigest.",
                       in_quotes(name))};
}

Result<> check_schedule(std::string_view schedule) {
  if (const Result<Duration> interval = parse_duration(schedule)) {
    if (*interval >= kShortestInterval) return Done{};
    return Error{Message("trigger.too_often", "A trigger fires at most once a second.")};
  }
  const Result<Cron> cron = Cron::parse(schedule);
  if (cron) return Done{};
  if (std::count(schedule.begin(), schedule.end(), ' ') > 1) return cron.error();
  return Error{Message("trigger.bad_schedule",
                       "{text} is neither a cron expression such as \"0 9 * * MON-FRI\" nor a "
                       "duration such as \"5m\".",
                       in_quotes(schedule))};
}

bool follows_time_zone(const Trigger& trigger) { return trigger.schedule && !interval_of(trigger); }

Trigger started(Trigger trigger, Time now) {
  const std::optional<Duration> interval = interval_of(trigger);
  trigger.due_at = interval ? now + *interval : cron_time_after(trigger, now, 1);
  trigger.planned_at = now;
  return trigger;
}

Trigger advanced(Trigger trigger, Time now) {
  std::optional<Time>& due_at = trigger.due_at;
  if (const std::optional<Duration> interval = interval_of(trigger); interval && due_at) {
    *due_at += ((now - *due_at) / *interval + 1) * *interval;
  }
  while (due_at && *due_at <= now) {
    due_at = cron_time_after(trigger, trigger.every == 1 ? now : *due_at, trigger.every);
  }
  trigger.planned_at = now;
  return trigger;
}

bool is_ahead_of_clock(const Trigger& trigger, Time now) {
  if (!trigger.schedule || trigger.planned_at <= now) return false;
  return trigger.planned_at - now >
         std::min(interval_of(trigger).value_or(kLargestStepBack), kLargestStepBack);
}

}  // namespace ukebako
