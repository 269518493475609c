// The query language of the page, the API and the commands. Pure, so safe from any thread.
#pragma once

#include <string_view>

#include "base/calendar.h"
#include "base/result.h"
#include "model/event_filter.h"

namespace ukebako::admin {

// Dates are read in `zone`, and an age such as `after:2h` counts back from `now`. An error names
// the term at fault.
Result<EventFilter> parse_query(std::string_view query, const TimeZone& zone, Time now);

}  // namespace ukebako::admin
