#include "store/renames.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "store/destination_state.h"
#include "store/lanes.h"
#include "store/script_values.h"

namespace ukebako::store {
namespace {

constexpr int kRowsRenamedAtOnce = 500;

// The last key dealt with in a table; no value at its start.
using RenameCursor = std::optional<std::string>;

struct RenameStage {
  NameKind kind;
  std::string_view table;
  // Takes a step, and tells whether the table is done.
  std::function<bool(Connection&, const Rename&, RenameCursor&)> step;
};

// A table whose rows move in the order of `key`.
struct NamedRows {
  std::string_view table;
  std::string_view key;
  bool has_index_by_name = false;  // or else the rows of all names are passed through
  bool replaces = false;           // a row that the new name has too, or else it stays

  bool operator()(Connection& db, const Rename& rename, RenameCursor& reached) const {
    const std::string_view column = name_of(rename.kind);
    // 0 precedes every number in use, and an empty text every text.
    const std::string after = reached.value_or(is_numeric() ? "0" : "");
    int count = 0;
    {
      Statement range = db.query(fmt::format(R"(SELECT count(*), max({1}) FROM (
                           SELECT {1} FROM {0} WHERE {2} = ?1 AND {1} > ?2 ORDER BY {1} LIMIT ?3))",
                                             table, key, has_index_by_name ? column : "?1"),
                                 rename.from, after, kRowsRenamedAtOnce);
      range.next();
      range.read(count, reached);
    }
    db.execute(fmt::format(
                   "UPDATE OR {3} {0} SET {2} = ? WHERE {4}{2} = ? AND {1} > ? AND {1} <= ?", table,
                   key, column, replaces ? "REPLACE" : "IGNORE", has_index_by_name ? "" : "+"),
               rename.to, rename.from, after, reached);
    return count < kRowsRenamedAtOnce;
  }

  bool is_numeric() const { return key == "id" || key == "event" || key == "minute"; }
};

RenameStage stage_of(NameKind kind, const NamedRows& rows) { return {kind, rows.table, rows}; }

RenameStage stage_of_deliveries(const NamedRows& rows) {
  return {NameKind::destination, rows.table,
          [rows](Connection& db, const Rename& rename, RenameCursor& reached) {
            return !has_deliveries(db, rename.from) || rows(db, rename, reached);
          }};
}

bool rename_source_marks(Connection& db, const Rename& /*rename*/, RenameCursor& /*reached*/) {
  return !move_marks_of_renamed_sources(db);
}

bool rename_destination_marks(Connection& db, const Rename& rename, RenameCursor& /*reached*/) {
  return !move_marks_of_destination(db, rename.from, rename.to);
}

// The new name may have run for a while already, and then its values are the later ones.
bool rename_script_values(Connection& db, const Rename& rename, RenameCursor& /*reached*/) {
  constexpr int kValuesAtOnce = 50;  // each may be 100 KB
  if (merge_some_values(db, rename.from) || merge_some_values(db, rename.to)) return false;
  db.execute(R"(INSERT INTO script_values (destination, scope, key, value, expires_at)
                SELECT ?, scope, key, value, expires_at FROM script_values WHERE destination = ?
                ORDER BY scope, key LIMIT ? ON CONFLICT DO NOTHING)",
             rename.to, rename.from, kValuesAtOnce);
  return db.execute(R"(DELETE FROM script_values WHERE destination = ?1 AND (scope, key) IN (
                         SELECT scope, key FROM script_values WHERE destination = ?1
                         ORDER BY scope, key LIMIT ?2))",
                    rename.from, kValuesAtOnce) < kValuesAtOnce;
}

// Those of the configuration have moved at the start, before the new name could get its own.
bool rename_own_triggers(Connection& db, const Rename& rename, RenameCursor& /*reached*/) {
  db.execute("UPDATE OR IGNORE script_triggers SET destination = ? WHERE destination = ?",
             rename.to, rename.from);
  return true;
}

bool rename_sheets(Connection& db, const Rename& rename, RenameCursor& /*reached*/) {
  db.execute("UPDATE OR IGNORE sheets SET book = ?, revision = revision + 1 WHERE book = ?",
             rename.to, rename.from);
  return true;
}

// Tombstones come after events, since deleting an event that has not moved leaves one.
const std::vector<RenameStage>& rename_stages() {
  using enum NameKind;
  static const std::vector<RenameStage> stages = {
      stage_of(source,
               {"missed_deliveries", "event_id", /*has_index_by_name=*/true, /*replaces=*/true}),
      stage_of(source, {"nonces", "nonce", /*has_index_by_name=*/true, /*replaces=*/true}),
      {source, "lane_marks", rename_source_marks},
      stage_of(source, {"webhook_events", "id", /*has_index_by_name=*/true}),
      stage_of(source, {.table = "tombstones", .key = "event_id", .replaces = true}),
      stage_of(source, {"rejections", "minute", /*has_index_by_name=*/true, /*replaces=*/true}),
      {destination, "lane_marks", rename_destination_marks},
      {destination, "script_values", rename_script_values},
      {destination, "script_triggers", rename_own_triggers},
      stage_of(destination, {.table = "filter_refusals", .key = "event", .replaces = true}),
      stage_of_deliveries({"history", "event"}),
      stage_of_deliveries({"deliveries", "event"}),
      {book, "sheets", rename_sheets},
  };
  return stages;
}

void save_rename(Connection& db, const Rename& rename, std::optional<std::string_view> stage,
                 const RenameCursor& reached) {
  db.execute("REPLACE INTO renames VALUES (?, ?, ?, ?, ?)", rename.kind, rename.from, rename.to,
             stage, reached);
}

// Rows from more than one old name may now be on their way to the same new one.
void redirect_renames(Connection& db, const Rename& rename, std::string_view first_stage) {
  db.execute(R"(UPDATE renames SET new_name = ?, stage = ?, reached = NULL
                WHERE kind = ? AND new_name = ?)",
             rename.to, first_stage, rename.kind, rename.from);
}

void finish_rename(Connection& db, const Rename& rename) {
  if (rename.kind == NameKind::source) {
    db.execute("DELETE FROM event_counts WHERE source = ? AND n = 0", rename.from);
  } else if (rename.kind == NameKind::destination) {
    db.execute("DELETE FROM delivery_counts WHERE destination = ? AND n = 0", rename.from);
    db.execute("DELETE FROM destination_state WHERE destination = ?", rename.from);
    // A lane may lose its head while it is split between the names, so all are arranged afresh.
    db.execute("UPDATE destination_state SET arranged_to = 0 WHERE destination = ?", rename.to);
  }
  save_rename(db, rename, std::nullopt, std::nullopt);
}

}  // namespace

std::vector<Rename> stored_renames(Connection& db) {
  return db.query("SELECT kind, old_name, new_name, stage IS NULL FROM renames")
      .rows<Rename>([](Rename& it) { return std::tie(it.kind, it.from, it.to, it.is_done); });
}

bool is_being_renamed(Connection& db, NameKind kind, std::string_view old_name) {
  return db
      .query("SELECT 1 FROM renames WHERE kind = ? AND old_name = ? AND stage NOT NULL", kind,
             old_name)
      .next();
}

void begin_rename(Connection& db, const Rename& rename) {
  const auto first = std::find_if(rename_stages().begin(), rename_stages().end(),
                                  [&](const auto& stage) { return stage.kind == rename.kind; });
  redirect_renames(db, rename, first->table);
  save_rename(db, rename, first->table, std::nullopt);

  const auto move_rows = [&](std::string_view sql) { db.execute(sql, rename.to, rename.from); };
  if (rename.kind == NameKind::source) {
    move_rows("UPDATE OR REPLACE catch_up_state SET source = ? WHERE source = ?");
    // A lane is named after its source. Nothing ordered is claimed until all have their new names.
    db.execute("UPDATE destination_state SET arranged_to = 0 WHERE lane_order <> 'none'");
  } else if (rename.kind == NameKind::destination) {
    move_rows("UPDATE OR REPLACE destination_state SET destination = ? WHERE destination = ?");
    move_rows(R"(UPDATE OR IGNORE script_triggers SET destination = ?
                 WHERE destination = ? AND is_configured)");
    move_rows("UPDATE bulk_jobs SET destination = ? WHERE destination = ? AND state = 'running'");
    move_rows(R"(UPDATE OR IGNORE deliveries SET destination = ?
                 WHERE destination = ? AND status = 'processing')");
  }
}

bool continue_rename(Connection& db, const Rename& rename) {
  std::optional<std::string> table;
  RenameCursor reached;
  if (Statement row = db.query("SELECT stage, reached FROM renames WHERE kind = ? AND old_name = ?",
                               rename.kind, rename.from);
      row.next()) {
    row.read(table, reached);
  }
  bool has_begun = false;
  for (const RenameStage& stage : rename_stages()) {
    if (stage.kind != rename.kind || (!has_begun && stage.table != table)) continue;
    has_begun = true;
    if (!stage.step(db, rename, reached)) {
      save_rename(db, rename, stage.table, reached);
      return false;
    }
    reached.reset();
  }
  finish_rename(db, rename);
  return true;
}

void forget_rename(Connection& db, const Rename& rename) {
  db.execute("DELETE FROM renames WHERE kind = ? AND old_name = ?", rename.kind, rename.from);
}

std::int64_t count_under_old_name(Connection& db, const Rename& rename) {
  constexpr std::array kCounts = {"SELECT sum(n) FROM event_counts WHERE source = ?",
                                  "SELECT sum(n) FROM delivery_counts WHERE destination = ?",
                                  "SELECT count(*) FROM sheets WHERE book = ?"};
  return db.value<std::int64_t>(kCounts.at(static_cast<std::size_t>(rename.kind)), rename.from)
      .value_or(0);
}

void rename_deliveries_of(Connection& db, EventNumber event) {
  db.execute(R"(UPDATE OR IGNORE deliveries
                SET destination = (SELECT new_name FROM renames
                                   WHERE kind = 'destination' AND old_name = destination)
                WHERE event = ?
                  AND +destination IN (SELECT old_name FROM renames WHERE kind = 'destination'))",
             event);
}

// A request that began before a reload still comes under the old name, hence both directions.
std::string is_same_source(std::string_view present, std::string_view former) {
  return fmt::format(R"((+source IN ({0}, {1}) OR EXISTS (
                           SELECT 1 FROM renames WHERE kind = 'source'
                             AND (old_name = source AND new_name IN ({0}, {1})
                                  OR new_name = source AND old_name = {0}))))",
                     present, former);
}

}  // namespace ukebako::store
