// Moments as text, and time zones. Immutable values and pure functions, safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace ukebako {

std::string to_rfc3339(Time time);  // UTC, with milliseconds
std::optional<Time> parse_rfc3339(std::string_view text);

class TimeZone {
 public:
  TimeZone() : TimeZone("UTC") {}
  static std::optional<TimeZone> named(std::string_view name);  // such as "Asia/Tokyo"
  static TimeZone of_system();

  const std::string& name() const { return name_; }
  std::chrono::seconds offset_at(Time time) const;

  // Both take strftime patterns. Text that carries no offset of its own is read in this zone.
  std::string format(const char* pattern, Time time) const;
  std::optional<Time> parse(const char* pattern, std::string_view text) const;

 private:
  explicit TimeZone(std::string_view name) : name_(name) {}

  std::string name_;
};

}  // namespace ukebako
