#include "script/local_time.h"

#include <ctime>
#include <utility>

namespace ukebako::script {
namespace {

thread_local const TimeZone* zone_of_thread = nullptr;

}  // namespace

LocalTime::LocalTime(const TimeZone& zone) : before_(std::exchange(zone_of_thread, &zone)) {}
LocalTime::~LocalTime() { zone_of_thread = before_; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" std::tm* __real_localtime_r(const std::time_t* time, std::tm* fields);

extern "C" std::tm* __wrap_localtime_r(const std::time_t* time, std::tm* fields) {
  if (zone_of_thread == nullptr) return __real_localtime_r(time, fields);
  const long offset = zone_of_thread->offset_at(Time(std::chrono::seconds(*time))).count();
  const std::time_t shifted = *time + offset;
  if (gmtime_r(&shifted, fields) == nullptr) return nullptr;
  fields->tm_gmtoff = offset;
  return fields;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace ukebako::script
