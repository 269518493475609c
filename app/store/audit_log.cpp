#include "store/audit_log.h"

#include <limits>

#include "base/json_view.h"
#include "base/text.h"

namespace ukebako::store {

std::int64_t add_audit_entry(Connection& db, const AuditEntry& entry) {
  const std::string members = join(entry.details, ",", [](const auto& detail) {
    return json_string(detail.first) + ':' + json_string(detail.second);
  });
  db.execute("INSERT INTO audit_log (at, done_by, action, details, count) VALUES (?, ?, ?, ?, ?)",
             entry.at, entry.by, entry.action, '{' + members + '}', entry.count);
  return db.last_row_id();
}

void set_audit_count(Connection& db, std::int64_t id, std::int64_t count) {
  db.execute("UPDATE audit_log SET count = ? WHERE id = ?", count, id);
}

AuditPage find_audit_entries(Connection& db, const AuditQuery& query) {
  Statement rows = db.query(
      R"(SELECT id, at, done_by, action, details, count FROM audit_log
         WHERE id < ?1 AND (?2 IS NULL OR done_by = ?2 COLLATE NOCASE)
                       AND (?3 IS NULL OR action = ?3 COLLATE NOCASE)
         ORDER BY id DESC)",
      query.cursor.value_or(std::numeric_limits<std::int64_t>::max()), query.by, query.action);
  AuditPage page;
  while (std::ssize(page.entries) < query.limit && rows.next()) {
    AuditEntry& entry = page.entries.emplace_back();
    std::string_view details;
    rows.read(entry.id, entry.at, entry.by, entry.action, details, entry.count);
    const Result<JsonView> object = JsonView::parse(details);
    if (!object) continue;
    object->for_each(
        [&](std::string_view key, JsonView value) { entry.details.emplace(key, value.text()); });
  }
  const bool is_full = !page.entries.empty() && std::ssize(page.entries) == query.limit;
  if (is_full && rows.next()) page.cursor = page.entries.back().id;
  return page;
}

}  // namespace ukebako::store
