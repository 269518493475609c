#include "base/calendar.h"

#include <absl/time/time.h>

#include <cstdlib>
#include <filesystem>

namespace ukebako {
namespace {

// Abseil keeps each zone once it is loaded, so this is a look-up.
absl::TimeZone loaded_zone(const std::string& name) {
  absl::TimeZone zone;
  absl::LoadTimeZone(name, &zone);
  return zone;
}

absl::Time to_absl_time(Time time) { return absl::FromUnixMillis(to_unix_ms(time)); }

}  // namespace

std::string to_rfc3339(Time time) { return TimeZone().format("%Y-%m-%dT%H:%M:%E3SZ", time); }

std::optional<Time> parse_rfc3339(std::string_view text) {
  const auto time = TimeZone().parse("%E4Y-%m-%d%ET%H:%M:%E*S%Ez", text);
  return time ? time : TimeZone().parse("%E4Y-%m-%d %H:%M:%E*S%Ez", text);
}

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  absl::TimeZone zone;
  if (name.empty() || name.front() == '/' || name.find("..") != std::string_view::npos ||
      !absl::LoadTimeZone({name.data(), name.size()}, &zone)) {
    return std::nullopt;
  }
  return TimeZone(name);
}

TimeZone TimeZone::of_system() {
  // Scripts and the page need the zone's name, which Abseil's LocalTimeZone() does not give.
  if (const char* variable = secure_getenv("TZ")) {
    if (auto zone = named(variable + (*variable == ':' ? 1 : 0))) return *zone;
  }
  std::error_code ignored;
  const std::string link = std::filesystem::read_symlink("/etc/localtime", ignored);
  constexpr std::string_view kFolder = "zoneinfo/";
  const std::size_t at = link.find(kFolder);
  if (at == std::string::npos) return {};
  return named(link.substr(at + kFolder.size())).value_or(TimeZone());
}

std::chrono::seconds TimeZone::offset_at(Time time) const {
  return std::chrono::seconds(loaded_zone(name_).At(to_absl_time(time)).offset);
}

std::string TimeZone::format(const char* pattern, Time time) const {
  return absl::FormatTime(pattern, to_absl_time(time), loaded_zone(name_));
}

std::optional<Time> TimeZone::parse(const char* pattern, std::string_view text) const {
  absl::Time time;
  if (!absl::ParseTime(pattern, {text.data(), text.size()}, loaded_zone(name_), &time, nullptr)) {
    return std::nullopt;
  }
  // Abseil also reads "infinite-future" and years of any length.
  constexpr std::int64_t kYear10000 = 253'402'300'800'000;
  const std::int64_t milliseconds = absl::ToUnixMillis(time);
  if (milliseconds <= -kYear10000 || milliseconds >= kYear10000) return std::nullopt;
  return from_unix_ms(milliseconds);
}

}  // namespace ukebako
