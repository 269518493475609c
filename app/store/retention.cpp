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
constexpr int kPagesReleasedAtOnce = 16;
constexpr Duration kTimeToReleasePages = 10ms;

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
    {"audit_log", "id", "at"},
});

}  // namespace

// A row counts as 1 KiB, beside its content.
std::size_t cost_of_deleting(Connection& db, EventNumber number) {
  return db
      .value<std::size_t>(R"(
      SELECT sum(1024 + coalesce(size, 0)) FROM (
        SELECT body_size AS size FROM webhook_events WHERE id = ?1
        UNION ALL SELECT length(body) FROM variants WHERE event = ?1
        UNION ALL SELECT length(body) FROM replies WHERE event = ?1
        UNION ALL SELECT 0 FROM history WHERE event = ?1
        UNION ALL SELECT coalesce(length(excerpt), 0) + coalesce(length(sent), 0)
                  FROM deliveries JOIN attempts ON delivery = id WHERE event = ?1))",
                          number)
      .value_or(0);
}

// No index holds the time of finishing, since each index slows intake. But an event finishes after
// it arrives, so the search ends at the last one that arrived early enough.
ExpiredEvents find_expired_events(Connection& db, const Expiry& expiry, EventNumber after) {
  Statement rows = db.query(
      R"(SELECT id, quarantine IS NULL AND processed_at < ?2
         FROM webhook_events INDEXED BY events_by_status
         WHERE processing_status = ?1 AND id > ?3
           AND id <= (SELECT id FROM webhook_events WHERE received_at < ?2
                      ORDER BY received_at DESC, id DESC LIMIT 1)
         ORDER BY id)",
      expiry.status, expiry.finished_before, after);
  ExpiredEvents found;
  for (int seen = 1; !found.resume_after && rows.next(); ++seen) {
    if (rows.get<bool>(1)) {
      found.numbers.push_back(rows.get<EventNumber>(0));
      found.bytes += cost_of_deleting(db, found.numbers.back());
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

int unused_pages(Connection& db) {
  // Someone's VACUUM could have switched auto_vacuum off, and then no page can be released.
  if (db.value<int>("PRAGMA auto_vacuum") == 0) return 0;
  return db.value<int>("PRAGMA freelist_count").value();
}

// Bounded by time too, since the cost of a page grows with the number of unused ones.
void release_some_unused_pages(Connection& db) {
  const SteadyTime end = SteadyTime::clock::now() + kTimeToReleasePages;
  for (int done = 0; done < kPagesInRetentionBatch && SteadyTime::clock::now() < end;
       done += kPagesReleasedAtOnce) {
    db.execute_script(fmt::format("PRAGMA incremental_vacuum({})", kPagesReleasedAtOnce));
  }
}

}  // namespace ukebako::store
