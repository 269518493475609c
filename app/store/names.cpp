#include "store/names.h"

#include <fmt/core.h>

#include "store/lanes.h"

namespace ukebako::store {
namespace {

constexpr int kRowsInRenamingBatch = 1000;

std::vector<NameInUse> names_counted_in(Connection& db, const char* table, const char* column) {
  std::vector<NameInUse> names;
  Statement rows = db.query(fmt::format(
      R"(SELECT {1}, sum(n), sum(n * (status IN ('pending', 'processing'))) FROM {0}
         GROUP BY {1} HAVING sum(n) > 0)",
      table, column));
  while (rows.next()) {
    NameInUse& entry = names.emplace_back();
    rows.read(entry.name, entry.count, entry.open);
  }
  return names;
}

// `which` is an SQL condition, whose parameters start at ?3.
template <typename... Args>
void move_events(Connection& db, Renaming names, const char* which, const Args&... arguments) {
  db.execute(fmt::format(R"(
      UPDATE webhook_events AS moved SET source = ?2 WHERE {} AND NOT EXISTS (
        SELECT 1 FROM webhook_events WHERE event_id = moved.event_id AND source = ?2))",
                         which),
             names.from, names.to, arguments...);
}

}  // namespace

std::vector<NameInUse> stored_source_names(Connection& db) {
  return names_counted_in(db, "event_counts", "source");
}

std::vector<NameInUse> stored_destination_names(Connection& db) {
  return names_counted_in(db, "delivery_counts", "destination");
}

// A source that ever had an event keeps its rows of event_counts, so tombstones need no search.
bool has_source_state(Connection& db, std::string_view source) {
  return db
      .query(R"(SELECT 1 FROM event_counts WHERE source = ?1
                UNION ALL SELECT 1 FROM catch_up_state WHERE source = ?1
                UNION ALL SELECT 1 FROM rejections WHERE source = ?1)",
             source)
      .next();
}

void begin_source_move(Connection& db, Renaming names) {
  // Together, since an event that is routed under the old name would start a second lane.
  move_events(db, names, "+source = ?1 AND processing_status IN ('pending', 'processing')");
  rename_lanes(db, names.from, names.to);
  for (const char* table : {"nonces", "rejections", "catch_up_state", "missed_deliveries"}) {
    db.execute(fmt::format("UPDATE OR REPLACE {} SET source = ? WHERE source = ?", table), names.to,
               names.from);
  }
}

std::optional<EventNumber> move_some_events(Connection& db, Renaming names, EventNumber after) {
  const auto last = db.value<EventNumber>(
      R"(SELECT max(id) FROM (SELECT id FROM webhook_events WHERE source = ? AND id > ?
                              ORDER BY id LIMIT ?))",
      names.from, after, kRowsInRenamingBatch);
  move_events(db, names, "source = ?1 AND id > ?3 AND id <= ?4", after, last);
  return last;
}

std::optional<std::string> move_some_tombstones(Connection& db, Renaming names,
                                                std::string_view after) {
  auto last = db.value<std::string>(
      R"(SELECT max(event_id) FROM (SELECT event_id FROM tombstones WHERE event_id > ?
                                    ORDER BY event_id LIMIT ?))",
      after, kRowsInRenamingBatch);
  db.execute(R"(UPDATE OR REPLACE tombstones SET source = ?2
                WHERE source = ?1 AND event_id > ?3 AND event_id <= ?4)",
             names.from, names.to, after, last);
  return last;
}

void end_source_move(Connection& db, std::string_view from) {
  db.execute("DELETE FROM event_counts WHERE source = ? AND n = 0", from);
}

std::vector<std::string> move_book(Connection& db, Renaming names) {
  db.execute("UPDATE OR IGNORE sheets SET book = ?, revision = revision + 1 WHERE book = ?",
             names.to, names.from);
  return db.values<std::string>("SELECT name FROM sheets WHERE book = ?", names.from);
}

}  // namespace ukebako::store
