// Cron expressions, and daylight saving.
#include "base/cron.h"

#include <catch2/catch.hpp>

#include "base/text.h"

namespace ukebako::test {
namespace {

// The times that follow `start`, as the zone's clocks show them.
std::string cron_times(std::string_view expression, std::string_view start, int count,
                       std::string_view zone_name = "UTC", const char* pattern = "%a %F %R") {
  const Result<Cron> cron = Cron::parse(expression);
  if (!cron) return cron.error().message;
  const TimeZone zone = TimeZone::named(zone_name).value();
  Time time = zone.parse("%F %R", start).value();
  std::vector<std::string> times;
  for (int i = 0; i < count; ++i) {
    time = cron->next_after(time, zone).value();
    times.push_back(zone.format(pattern, time));
  }
  return join(times, ", ");
}

std::string new_york_times(std::string_view expression, std::string_view start, int count) {
  return cron_times(expression, start, count, "America/New_York", "%d %R %Z");
}

TEST_CASE("cron: lists, ranges, steps and names") {
  const auto [expression, expected] = GENERATE(table<std::string, std::string>({
      {"0 9 * * 1-5", "Mon 2027-01-04 09:00, Tue 2027-01-05 09:00, Wed 2027-01-06 09:00"},
      {" 0\t9  * * mon-FRI ", "Mon 2027-01-04 09:00, Tue 2027-01-05 09:00, Wed 2027-01-06 09:00"},
      {"*/25 * * * *", "Fri 2027-01-01 09:25, Fri 2027-01-01 09:50, Fri 2027-01-01 10:00"},
      {"5/30 9-13/4 * * *", "Fri 2027-01-01 09:05, Fri 2027-01-01 09:35, Fri 2027-01-01 13:05"},
      {"0 0 31 * *", "Sun 2027-01-31 00:00, Wed 2027-03-31 00:00, Mon 2027-05-31 00:00"},
      {"0 0 1 JAN,July *", "Thu 2027-07-01 00:00, Sat 2028-01-01 00:00, Sat 2028-07-01 00:00"},
      {"0 0 29 2 *", "Tue 2028-02-29 00:00, Sun 2032-02-29 00:00, Fri 2036-02-29 00:00"},
      {"0 0 * * 7", "Sun 2027-01-03 00:00, Sun 2027-01-10 00:00, Sun 2027-01-17 00:00"},
      {"0 0 * * SAT-SUN", "Sat 2027-01-02 00:00, Sun 2027-01-03 00:00, Sat 2027-01-09 00:00"},
      {"@monthly", "Mon 2027-02-01 00:00, Mon 2027-03-01 00:00, Thu 2027-04-01 00:00"},
      // Either day will do, unless one of the two fields starts with a star.
      {"0 0 13 * FRI", "Fri 2027-01-08 00:00, Wed 2027-01-13 00:00, Fri 2027-01-15 00:00"},
      {"0 0 */2 * FRI", "Fri 2027-01-15 00:00, Fri 2027-01-29 00:00, Fri 2027-02-05 00:00"},
  }));
  CAPTURE(expression);
  CHECK(cron_times(expression, "2027-01-01 09:00", 3) == expected);
}

TEST_CASE("cron: an error names the field and the value") {
  const auto [expression, expected] = GENERATE(table<std::string, std::string>({
      {"0 0 9 * * *", "has 6"},
      {"60 * * * *", "The minute goes from 0 to 59, not \"60\"."},
      {"0 24 * * *", "The hour goes from 0 to 23"},
      {"0 0 0 * *", "The day of the month goes from 1 to 31"},
      {"0 0 * MON *", "The month goes from 1 to 12, not \"MON\"."},
      {"0 0 * * MONK", "The day of the week goes from 0 to 7"},
      {"1,,2 * * * *", "not \"\""},
      {"1- * * * *", "not \"\""},
      {"*/0 * * * *", "A step of the minute"},
      {"*/90 * * * *", "write a duration"},
      {"0 22-2 * * *", "runs backwards"},
      {"0 0 30 2 *", "never fires"},
      {"0 0 31 APR,JUN *", "never fires"},
  }));
  CHECK_THAT(cron_times(expression, "2027-01-01 09:00", 1), Catch::Contains(expected));
}

TEST_CASE("cron: a time that daylight saving skips comes once, at the end of the gap") {
  CHECK(new_york_times("30 2 * * *", "2027-03-13 00:00", 3) ==
        "13 02:30 EST, 14 03:00 EDT, 15 02:30 EDT");
  CHECK(new_york_times("0,30 2,3 * * *", "2027-03-14 00:00", 3) ==
        "14 03:00 EDT, 14 03:30 EDT, 15 02:00 EDT");
  CHECK(cron_times("0 0 * * *", "2027-03-13 12:00", 2, "America/Havana") ==
        "Sun 2027-03-14 01:00, Mon 2027-03-15 00:00");
  CHECK(cron_times("15 2 * * *", "2027-10-02 12:00", 2, "Australia/Lord_Howe") ==
        "Sun 2027-10-03 02:30, Mon 2027-10-04 02:15");
}

TEST_CASE("cron: a time that daylight saving repeats comes once") {
  CHECK(new_york_times("30 1 * * *", "2027-11-06 00:00", 3) ==
        "06 01:30 EDT, 07 01:30 EDT, 08 01:30 EST");
}

TEST_CASE("cron: an expression for every hour follows the clock through both changes") {
  CHECK(new_york_times("30 * * * *", "2027-03-14 01:00", 2) == "14 01:30 EST, 14 03:30 EDT");
  CHECK(new_york_times("*/30 * * * *", "2027-11-07 00:45", 5) ==
        "07 01:00 EDT, 07 01:30 EDT, 07 01:00 EST, 07 01:30 EST, 07 02:00 EST");
}

}  // namespace
}  // namespace ukebako::test
