// Writes out the events of a scan, in memory that does not grow with their number.
// For the scan's thread.
#pragma once

#include <array>
#include <string_view>

#include "admin/event_scan.h"
#include "base/calendar.h"
#include "base/enum_names.h"
#include "base/function_ref.h"

namespace ukebako::admin {

enum class ExportFormat { jsonl, csv };
constexpr auto names_of(ExportFormat /*tag*/) {
  return std::to_array<std::string_view>({"jsonl", "csv"});
}

// `write` is never called during a read, so it may take as long as it likes. It gets whole
// characters, or nothing while a search is finding nothing, and returns false to end the export.
// Returns the number of events that it has handed over.
std::int64_t export_events(EventScan scan, ExportFormat format, const TimeZone& zone,
                           FunctionRef<bool(std::string_view)> write);

}  // namespace ukebako::admin
