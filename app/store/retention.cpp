#include "store/retention.h"

#include <fmt/core.h>

#include <array>

#include "base/units.h"

namespace ukebako::store {
namespace {

constexpr int kEventsInRetentionBatch = 250;
constexpr std::size_t kBytesInRetentionBatch = 4 * kMiB;
constexpr int kRowsInRetentionBatch = 1000;
constexpr int kPagesInRetentionBatch = 256;

// New events would take these at once.
constexpr int kUnusedPagesKept = 64;

struct DatedTable {
  const char* name;
  const char* key;
  const char* time;
};

// In the order of Dated.
constexpr auto kDatedTables = std::to_array<DatedTable>({
    {"tombstones", "event_id, source", "received_at"},
    {"nonces", "source, nonce", "received_at"},
    {"script_values", "destination, scope, key", "expires_at"},
    {"activity", "hour", "hour"},
    {"missed_deliveries", "source, event_id", "sent_at"},
});

}  // namespace

// No index holds the time of finishing, since each index slows intake. But an event finishes after
// it arrives, so the search ends at the last one that arrived early enough.
ExpiredEvents find_expired_events(Connection& db, const Expiry& expiry, EventNumber after) {
  Statement rows = db.query(
      R"(SELECT id, body_size, quarantine IS NULL AND processed_at < ?2
         FROM webhook_events INDEXED BY events_by_status
         WHERE processing_status = ?1 AND id > ?3
           AND id <= (SELECT id FROM webhook_events WHERE received_at < ?2
                      ORDER BY received_at DESC, id DESC LIMIT 1)
         ORDER BY id)",
      expiry.status, expiry.finished_before, after);
  ExpiredEvents found;
  for (int seen = 1; !found.resume_after && rows.next(); ++seen) {
    if (rows.get<bool>(2)) {
      found.numbers.push_back(rows.get<EventNumber>(0));
      found.bytes += rows.get<std::size_t>(1);
    }
    if (seen == kEventsInRetentionBatch || found.bytes >= kBytesInRetentionBatch) {
      found.resume_after = rows.get<EventNumber>(0);
    }
  }
  return found;
}

int remove_expired_events(Connection& db, const Expiry& expiry, const ExpiredEvents& events) {
  int removed = 0;
  for (const EventNumber number : events.numbers) {
    removed += db.execute(R"(DELETE FROM webhook_events WHERE id = ? AND processing_status = ?
                               AND quarantine IS NULL AND processed_at < ?)",
                          number, expiry.status, expiry.finished_before);
  }
  return removed;
}

bool has_dated_rows(Connection& db, Dated rows, Time before) {
  const DatedTable& table = kDatedTables.at(static_cast<std::size_t>(rows));
  return db.query(fmt::format("SELECT 1 FROM {} WHERE {} < ?", table.name, table.time), before)
      .next();
}

void remove_some_dated_rows(Connection& db, Dated rows, Time before) {
  const DatedTable& table = kDatedTables.at(static_cast<std::size_t>(rows));
  db.execute(
      fmt::format("DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {0} WHERE {2} < ? LIMIT ?)",
                  table.name, table.key, table.time),
      before, kRowsInRetentionBatch);
}

bool has_unused_pages(Connection& db) {
  // Someone's VACUUM could have switched auto_vacuum off, and then no page can be released.
  return db.value<int>("PRAGMA freelist_count") > kUnusedPagesKept &&
         db.value<int>("PRAGMA auto_vacuum") != 0;
}

void release_some_unused_pages(Connection& db) {
  db.execute_script(fmt::format("PRAGMA incremental_vacuum({})", kPagesInRetentionBatch));
}

}  // namespace ukebako::store
