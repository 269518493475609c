// The SQL of the audit log. For use inside Store::read or Store::write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/audit.h"
#include "store/connection.h"

namespace ukebako::store {

// Returns its id.
std::int64_t add_audit_entry(Connection& db, const AuditEntry& entry);

// For work that goes on after its entry was written.
void set_audit_count(Connection& db, std::int64_t id, std::int64_t count);

struct AuditQuery {
  std::optional<std::string> by;
  std::optional<std::string> action;
  std::optional<std::int64_t> cursor;
  std::int64_t limit = 0;
};

struct AuditPage {
  std::vector<AuditEntry> entries;     // newest first
  std::optional<std::int64_t> cursor;  // the next page has the entries below this id
};

AuditPage find_audit_entries(Connection& db, const AuditQuery& query);

}  // namespace ukebako::store
