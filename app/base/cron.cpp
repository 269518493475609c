#include "base/cron.h"

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/utf8.h"

namespace ukebako {
namespace {

constexpr int kHoursInDay = 24;
constexpr int kMinutesInHour = 60;
constexpr int kDaysInWeek = 7;
constexpr int kLongestGapInDays = 41 * 366;  // between two 29ths of February on the same weekday

struct CronField {
  Message name;
  int lowest;
  int highest;
  int longest_step;
  std::string_view words;  // for the values from `lowest` on
};

std::array<CronField, 5> cron_fields() {
  return {{{Message("cron.minute", "minute"), 0, 59, 60, ""},
           {Message("cron.hour", "hour"), 0, 23, 24, ""},
           {Message("cron.day", "day of the month"), 1, 31, 31, ""},
           {Message("cron.month", "month"), 1, 12, 12,
            "january february march april may june july august september october november "
            "december"},
           {Message("cron.weekday", "day of the week"), 0, 7, 7,
            "sunday monday tuesday wednesday thursday friday saturday"}}};
}

Result<int> parse_cron_value(std::string_view text, const CronField& field) {
  if (const auto number = parse_integer(text); number >= field.lowest && number <= field.highest) {
    return static_cast<int>(number.value());
  }
  int value = field.lowest;
  for (const std::string_view word : split(field.words, ' ')) {
    if (text.size() >= 3 && starts_with_ignoring_case(word, text)) return value;
    ++value;
  }
  return Error{Message("cron.bad_value", "The {field} goes from {lowest} to {highest}, not {text}.",
                       field.name, field.lowest, field.highest, in_quotes(text))};
}

// One item of a list: `*`, `5` or `1-5`, with or without a step such as `/2`.
Result<std::bitset<64>> parse_cron_item(std::string_view item, const CronField& field) {
  const auto [range, step_text] = split_once(item, '/');
  const bool has_step = range.size() < item.size();
  const std::int64_t step = has_step ? parse_integer(step_text).value_or(0) : 1;
  if (step < 1 || step > field.longest_step) {
    return Error{Message("cron.bad_step",
                         "A step of the {field} goes from 1 to {highest}, not {text}. For a longer "
                         "interval, write a duration such as \"90m\".",
                         field.name, field.longest_step, in_quotes(step_text))};
  }
  int first = field.lowest;
  int last = field.highest;
  if (range != "*") {
    const auto [from, to] = split_once(range, '-');
    const Result<int> start = parse_cron_value(from, field);
    if (!start) return start.error();
    const Result<int> end = from.size() < range.size() ? parse_cron_value(to, field)
                                                       : Result<int>(has_step ? last : *start);
    if (!end) return end.error();
    first = *start;
    const bool ends_on_sunday = field.highest == kDaysInWeek && first > 0 && *end == 0;
    last = ends_on_sunday ? kDaysInWeek : *end;
  }
  if (first > last) {
    return Error{Message("cron.backwards",
                         "The range {text} of the {field} runs backwards. Write it as two ranges, "
                         "with a comma between them.",
                         in_quotes(range), field.name)};
  }
  std::bitset<64> values;
  for (std::int64_t value = first; value <= last; value += step) {
    values.set(static_cast<std::size_t>(value));
  }
  return values;
}

std::string_view without_cron_nickname(std::string_view text) {
  constexpr auto kNicknames =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"@hourly", "0 * * * *"},
                                                                    {"@daily", "0 0 * * *"},
                                                                    {"@midnight", "0 0 * * *"},
                                                                    {"@weekly", "0 0 * * 0"},
                                                                    {"@monthly", "0 0 1 * *"},
                                                                    {"@yearly", "0 0 1 1 *"},
                                                                    {"@annually", "0 0 1 1 *"}});
  for (const auto& [nickname, expression] : kNicknames) {
    if (equals_ignoring_case(text, nickname)) return expression;
  }
  return text;
}

// The moments at which a time on the clock counts as having come.
std::vector<absl::Time> moments_of(absl::CivilMinute minute, const absl::TimeZone& zone,
                                   bool follows_clock) {
  const absl::TimeZone::TimeInfo found = zone.At(minute);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) {
    return follows_clock ? std::vector<absl::Time>() : std::vector{found.trans};
  }
  return follows_clock ? std::vector{found.pre, found.post} : std::vector{found.pre};
}

bool has_value_at(const std::bitset<64>& values, int value) {
  return values.test(static_cast<std::size_t>(value));
}

}  // namespace

Result<Cron> Cron::parse(std::string_view text) {
  const std::string spaced =
      replace_all(replace_all(without_cron_nickname(trim(text)), "\t", " "), "\u3000", " ");
  std::vector<std::string_view> texts = split(spaced, ' ');
  std::erase(texts, std::string_view());
  const std::array<CronField, 5> fields = cron_fields();
  if (texts.size() != fields.size()) {
    return Error{Message("cron.field_count",
                         "A cron expression has 5 fields: minute, hour, day of the month, month "
                         "and day of the week. {text} has {n}.",
                         in_quotes(text), texts.size())};
  }

  Cron cron;
  const std::array targets{&cron.minutes_, &cron.hours_, &cron.days_, &cron.months_,
                           &cron.weekdays_};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    for (const std::string_view item : split(texts[i], ',')) {
      const auto values = parse_cron_item(item, fields.at(i));
      if (!values) return values.error();
      *targets.at(i) |= *values;
    }
  }
  if (cron.weekdays_.test(kDaysInWeek)) cron.weekdays_.set(0);
  cron.takes_either_day_ = !texts[2].starts_with('*') && !texts[4].starts_with('*');
  if (cron.next_after(Time(), TimeZone())) return cron;
  return Error{Message("cron.never", "{text} never fires, since those months have no such day.",
                       in_quotes(text))};
}

std::optional<Time> Cron::next_after(Time time, const TimeZone& zone) const {
  absl::TimeZone rules;
  absl::LoadTimeZone(zone.name(), &rules);
  const absl::Time after = absl::FromUnixMillis(to_unix_ms(time));
  const bool follows_clock = hours_.count() == kHoursInDay;

  const auto is_its_day = [&](absl::CivilDay day) {
    const int weekday = (static_cast<int>(absl::GetWeekday(day)) + 1) % kDaysInWeek;
    const bool by_date = has_value_at(days_, day.day());
    const bool by_weekday = has_value_at(weekdays_, weekday);
    return has_value_at(months_, day.month()) &&
           (takes_either_day_ ? by_date || by_weekday : by_date && by_weekday);
  };
  // All of a day is looked at, since a repeated hour puts its minutes out of order.
  const auto first_of = [&](absl::CivilDay day) {
    absl::Time first = absl::InfiniteFuture();
    for (int passed = 0; passed < kHoursInDay * kMinutesInHour; ++passed) {
      if (!has_value_at(hours_, passed / kMinutesInHour) ||
          !has_value_at(minutes_, passed % kMinutesInHour)) {
        continue;
      }
      const absl::CivilMinute minute = absl::CivilMinute(day) + passed;
      for (const absl::Time moment : moments_of(minute, rules, follows_clock)) {
        if (moment > after) first = std::min(first, moment);
      }
    }
    return first;
  };

  const absl::CivilDay today = absl::ToCivilDay(after, rules);
  for (absl::CivilDay day = today; day < today + kLongestGapInDays; ++day) {
    if (!is_its_day(day)) continue;
    const absl::Time first = first_of(day);
    if (first != absl::InfiniteFuture()) return from_unix_ms(absl::ToUnixMillis(first));
  }
  return std::nullopt;
}

}  // namespace ukebako
