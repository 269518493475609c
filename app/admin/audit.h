// Writing the audit log, and its JSON. A recorder belongs to one call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/audit.h"
#include "store/audit_log.h"
#include "store/store.h"

namespace ukebako::admin {

// The one entry of a call. The handler adds what it knows to `entry`, and writes it in the job of
// its change. What a handler leaves unwritten is written once it has succeeded, so no route can
// forget. See Route::audit.
class AuditRecorder {
 public:
  // With an empty `action`, nothing is written.
  AuditRecorder(store::Store& store, const Clock& clock, std::string action)
      : entry{.action = std::move(action)}, store_(store), clock_(clock) {}

  // For use inside Store::write. If that fails, the call must fail too.
  void write(store::Connection& db);
  auto writer() {
    return [this](store::Connection& db) { write(db); };
  }

  // For what changes nothing in the database. It does nothing if the entry has been written. A
  // failure is only logged, since signing in and exporting must work while the disk is full.
  // Returns the entry's id.
  std::optional<std::int64_t> write_alone();

  // The call has turned out to change nothing.
  void skip() { entry.action.clear(); }

  AuditEntry entry;

 private:
  store::Store& store_;
  const Clock& clock_;
  std::optional<std::int64_t> id_;
};

std::string audit_page_text(const store::AuditPage& page);

}  // namespace ukebako::admin
