#include "admin/audit.h"

#include "admin/api_response.h"
#include "admin/event_scan.h"
#include "admin/route.h"
#include "base/log.h"

namespace ukebako::admin {
namespace {

Response list_audit_entries(const ApiCall& call) {
  const auto given = [&](std::string_view name) {
    const std::optional<std::string> value = call.parameter(name);
    return value == "" ? std::nullopt : value;
  };
  const store::AuditQuery query{
      given("by"), given("action"), call.integer("cursor", 1),
      std::min(call.integer("limit", 1).value_or(kDefaultPageSize), kMaxPageSize)};
  const store::AuditPage page =
      call.store.read([&](store::Connection& db) { return store::find_audit_entries(db, query); });
  return json_response(200, audit_page_text(page));
}

}  // namespace

void AuditRecorder::write(store::Connection& db) {
  if (entry.action.empty()) return;
  entry.at = clock_.now();
  id_ = store::add_audit_entry(db, entry);
}

std::optional<std::int64_t> AuditRecorder::write_alone() {
  if (id_ || entry.action.empty()) return id_;
  if (const Result<> written = store_.write(writer()); !written) {
    log::warning("The audit log lacks this: {} by {}. {}", entry.action, entry.by,
                 written.error().message);
    id_.reset();
    skip();
  }
  return id_;
}

std::string audit_page_text(const store::AuditPage& page) {
  const auto entry_json = [](const AuditEntry& entry) -> Json {
    return {{"id", entry.id},         {"at", entry.at},           {"by", entry.by},
            {"action", entry.action}, {"details", entry.details}, {"count", entry.count}};
  };
  return to_text({{"entries", array_of(page.entries, entry_json)},
                  {"next_cursor", page.cursor ? Json(std::to_string(*page.cursor)) : Json()}});
}

Routes audit_routes() { return {{"GET", "/api/audit", Role::admin, list_audit_entries}}; }

}  // namespace ukebako::admin
