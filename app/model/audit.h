// Who did what: an entry of the audit log. Plain values, not synchronised.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/clock.h"

namespace ukebako {

// The users of `admin.token` and `admin.viewer_token`. The commands act as the first.
constexpr const char* kAdminUser = "admin";
constexpr const char* kViewerUser = "viewer";

// These stand where no user acted: for a corrected body, and for a reload by a signal.
constexpr const char* kBySender = "sender";
constexpr const char* kBySystem = "system";

struct AuditEntry {
  std::int64_t id = 0;
  Time at;
  std::string by;
  std::string action;

  // Names and numbers, such as `event` and `destination`. Never a body, a cell or a query: the
  // entry outlives what is deleted, and a query may name a customer.
  std::map<std::string, std::string> details;
  std::optional<std::int64_t> count;
};

}  // namespace ukebako
