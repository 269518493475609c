#include "store/sheets.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <stdexcept>

#include "store/script_values.h"
#include "store/sheet_origins.h"
#include "store/steps.h"
#include "store/triggers.h"

namespace ukebako::store {
namespace {

constexpr std::string_view kSelectSheets =
    "SELECT book, id, name, column_count, revision, previous, frozen_rows, number_formats,"
    " coalesce((SELECT max(place) FROM sheet_rows WHERE sheet = sheets.id) - row_offset, 0)"
    " FROM sheets WHERE ";

constexpr std::string_view kSelectSheetRows =
    "SELECT place, cells, coalesce(row_id, place), event FROM sheet_rows ";

StoredRow read_stored_row(const Statement& row, std::int64_t offset) {
  return {row.get<std::int64_t>(0) - offset,
          row.get<std::string_view>(1),
          {row.get<RowId>(2), row.get<std::optional<EventNumber>>(3)}};
}

// The time makes an id that no deleted row or replaced sheet has had.
RowId new_row_id(Connection& db, SheetId sheet) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::max<RowId>(now / std::chrono::microseconds(1), newest_row_id(db, sheet) + 1);
}

template <typename... Args>
std::vector<StoredSheet> select_sheets(Connection& db, std::string_view clauses,
                                       const Args&... arguments) {
  Statement query = db.query(std::string(kSelectSheets).append(clauses), arguments...);
  return query.rows<StoredSheet>([](StoredSheet& it) {
    return std::tie(it.book, it.info.id, it.info.name, it.info.last_column, it.revision,
                    it.previous, it.info.layout.frozen_rows, it.info.layout.number_formats,
                    it.info.last_row);
  });
}

std::int64_t row_offset_of(Connection& db, SheetId sheet) {
  return db.value<std::int64_t>("SELECT row_offset FROM sheets WHERE id = ?", sheet).value_or(0);
}

// The longest run keeps its places and the offset changes instead, so a row that comes or goes
// below the heading of a large sheet moves the heading alone.
std::int64_t shift_of_longest_run(const std::vector<RowRun>& kept) {
  const auto longest = std::max_element(
      kept.begin(), kept.end(), [](const RowRun& a, const RowRun& b) { return a.count < b.count; });
  return longest == kept.end() ? 0 : longest->to - longest->from;
}

void move_sheet_rows(Connection& db, SheetId sheet, const std::vector<RowRun>& kept) {
  const std::int64_t offset = row_offset_of(db, sheet);
  const auto delete_between = [&](std::int64_t first, std::int64_t end) {
    db.execute("DELETE FROM sheet_rows WHERE sheet = ? AND place >= ? AND place < ?", sheet, first,
               end);
  };
  std::int64_t gap = offset;
  for (const RowRun& run : kept) {
    delete_between(gap, run.from + offset);
    gap = run.from + offset + run.count;
  }
  delete_between(gap, std::numeric_limits<std::int64_t>::max());
  if (kept.empty()) return;

  const std::int64_t shift = shift_of_longest_run(kept);
  // SQLite checks the key row by row, so rows wait far away until all have left their places.
  constexpr std::int64_t kFarAway = std::int64_t{1} << 60;
  for (const RowRun& run : kept) {
    const std::int64_t distance = (run.to - run.from) - shift;
    if (distance == 0) continue;
    db.execute(R"(UPDATE sheet_rows SET place = place + ?, row_id = coalesce(row_id, place)
                  WHERE sheet = ? AND place BETWEEN ? AND ?)",
               kFarAway + distance, sheet, run.from + offset, run.from + offset + run.count - 1);
  }
  db.execute("UPDATE sheet_rows SET place = place - ? WHERE sheet = ? AND place > ?", kFarAway,
             sheet, kFarAway / 2);
  db.execute("UPDATE sheets SET row_offset = ? WHERE id = ?", offset - shift, sheet);
}

// Deleting its rows may take long, so that is left to the sweep.
void hide_sheet(Connection& db, SheetId sheet) {
  db.execute("UPDATE sheets SET book = '', name = id WHERE id = ?", sheet);
}

// The sheet that will have the name: the stored one, a new one, or the staged one in their place.
SheetId sheet_to_change(Connection& db, const SheetChanges& changes) {
  const SheetId stored = changes.info.id;
  if (changes.staged) {
    const int shown = db.execute(R"(
        UPDATE sheets SET book = coalesce((SELECT book FROM sheets WHERE id = ?1), ?2),
                          revision = coalesce((SELECT revision FROM sheets WHERE id = ?1), 0)
        WHERE id = ?3)",
                                 stored, changes.book, *changes.staged);
    if (shown != 1) throw std::logic_error("The staged sheet is missing.");
    db.execute(changes.keeps_previous ? "UPDATE sheets SET previous = nullif(?, 0) WHERE id = ?"
                                      : R"(UPDATE sheets SET (previous, downloaded_row) =
                     (SELECT previous, downloaded_row FROM sheets WHERE id = ?) WHERE id = ?)",
               stored, *changes.staged);
    hide_sheet(db, stored);
    return *changes.staged;
  }
  if (stored != 0) return stored;
  db.execute("INSERT INTO sheets (book, name, position) VALUES (?, ?, 0)", changes.book,
             changes.info.name);
  return db.last_row_id();
}

void apply_sheet_changes(Connection& db, const SheetChanges& changes,
                         std::optional<EventNumber> event) {
  const SheetId sheet = sheet_to_change(db, changes);
  db.execute("UPDATE sheets SET name = ?1 WHERE id = ?2 AND name <> ?1", changes.info.name, sheet);
  db.execute(R"(UPDATE sheets SET position = ?, column_count = ?, frozen_rows = ?,
                                  number_formats = ?, revision = revision + 1 WHERE id = ?)",
             changes.position, changes.info.last_column, changes.info.layout.frozen_rows,
             changes.info.layout.number_formats, sheet);
  if (changes.kept) move_sheet_rows(db, sheet, *changes.kept);
  for (const auto& [number, row] : changes.rows) write_sheet_row(db, sheet, number, row, event);
}

class StoredWorkbooks final : public Workbooks {
 public:
  explicit StoredWorkbooks(Readers& readers) : readers_(readers) {}

  std::vector<SheetInfo> sheets(std::string_view book) override {
    return readers_.read([&](Connection& db) {
      std::vector<SheetInfo> found;
      for (StoredSheet& sheet : list_sheets_of(db, book)) {
        found.push_back(std::move(sheet.info));
      }
      return found;
    });
  }

  void read_rows(SheetId sheet, RowNumber first, RowNumber last,
                 FunctionRef<void(const StoredRow&)> visit) override {
    readers_.read([&](Connection& db) {
      visit_stored_rows(db, sheet, first, last, RowOrder::ascending, [&](const StoredRow& row) {
        visit(row);
        return true;
      });
    });
  }

  std::optional<ScriptValue> value(std::string_view destination, const ScriptKey& key) override {
    return readers_.read([&](Connection& db) { return load_script_value(db, destination, key); });
  }

  std::map<std::string, ScriptValue> values(std::string_view destination,
                                            std::string_view scope) override {
    return readers_.read(
        [&](Connection& db) { return load_script_values(db, destination, scope); });
  }

  std::vector<Trigger> triggers(std::string_view destination) override {
    const auto stored =
        readers_.read([&](Connection& db) { return load_triggers_of(db, destination); });
    return {stored.begin(), stored.end()};
  }

 private:
  Readers& readers_;
};

}  // namespace

void apply_workbook_changes(Connection& db, const WorkbookChanges& changes,
                            std::optional<EventNumber> event) {
  for (const SheetId sheet : changes.removed_sheets) hide_sheet(db, sheet);
  // A sheet may take the name that another gives up, so old names go first.
  for (const SheetChanges& sheet : changes.sheets) {
    db.execute("UPDATE sheets SET name = char(1) || id WHERE id = ? AND name <> ?", sheet.info.id,
               sheet.info.name);
  }
  for (const SheetChanges& sheet : changes.sheets) apply_sheet_changes(db, sheet, event);
  apply_script_values(db, changes);
  for (const std::string& id : changes.removed_triggers)
    delete_trigger(db, changes.destination, id);
  for (const Trigger& trigger : changes.added_triggers)
    save_trigger(db, changes.destination, trigger);
}

std::unique_ptr<Workbooks> make_workbooks(Readers& readers) {
  return std::make_unique<StoredWorkbooks>(readers);
}

std::vector<StoredSheet> list_sheets(Connection& db) {
  return select_sheets(db, "book <> '' ORDER BY book, position");
}

std::vector<StoredSheet> list_sheets_of(Connection& db, std::string_view book) {
  return select_sheets(db, "book <> '' AND book = ? ORDER BY position", book);
}

std::optional<StoredSheet> find_sheet(Connection& db, std::string_view book,
                                      std::string_view name) {
  auto found = select_sheets(db, "book <> '' AND book = ? AND name = ? COLLATE NOCASE", book, name);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void restore_previous_sheet(Connection& db, const StoredSheet& sheet) {
  SheetChanges changes{.book = sheet.book,
                       .info = select_sheets(db, "id = ?", sheet.previous).at(0).info,
                       .staged = sheet.previous,
                       .keeps_previous = true};
  changes.info.id = sheet.info.id;
  changes.info.name = sheet.info.name;
  changes.position =
      db.value<std::int64_t>("SELECT position FROM sheets WHERE id = ?", sheet.info.id).value();
  apply_sheet_changes(db, changes, std::nullopt);
}

void visit_stored_rows(Connection& db, SheetId sheet, RowNumber first, RowNumber last,
                       RowOrder order, FunctionRef<bool(const StoredRow&)> visit) {
  const std::int64_t offset = row_offset_of(db, sheet);
  Statement rows =
      db.query(std::string(kSelectSheetRows) + "WHERE sheet = ? AND place BETWEEN ? AND ?" +
                   (order == RowOrder::ascending ? " ORDER BY place" : " ORDER BY place DESC"),
               sheet, first + offset, last + offset);
  while (rows.next() && visit(read_stored_row(rows, offset))) {
  }
}

void visit_sheet_row(Connection& db, SheetId sheet, RowId id,
                     FunctionRef<void(const StoredRow&)> visit) {
  // Left to itself, SQLite would read the whole sheet.
  for (const char* condition : {"INDEXED BY sheet_rows_by_id WHERE sheet = ? AND row_id = ?",
                                "WHERE sheet = ? AND place = ? AND row_id IS NULL"}) {
    Statement row = db.query(std::string(kSelectSheetRows) + condition, sheet, id);
    if (row.next()) return visit(read_stored_row(row, row_offset_of(db, sheet)));
  }
}

RowSpan measure_sheet_rows(Connection& db, SheetId sheet, RowNumber first, RowNumber last,
                           std::size_t most) {
  RowSpan span{last, 0};
  visit_stored_rows(db, sheet, first, last, RowOrder::ascending, [&](const StoredRow& row) {
    span.cost += cost_of_row(row.json.size());
    if (span.cost >= most) span.last = row.number;
    return span.cost < most;
  });
  return span;
}

std::size_t cost_in_place(Connection& db, const SheetChanges& changes, std::size_t most) {
  std::size_t cost = 0;
  const auto add_stored = [&](RowNumber first, RowNumber last) {
    if (cost <= most) cost += measure_sheet_rows(db, changes.info.id, first, last, most + 1).cost;
  };
  std::int64_t shift = 0;
  if (changes.kept) {
    // The rows around the runs that keep their places are moved or deleted.
    shift = shift_of_longest_run(*changes.kept);
    RowNumber next = 1;
    for (const RowRun& run : *changes.kept) {
      cost += cost_of_row(0);
      if (run.to - run.from != shift) continue;
      add_stored(next, run.from - 1);
      next = run.from + run.count;
    }
    add_stored(next, kMaxRows);
  }
  for (const auto& [number, row] : changes.rows) {
    add_stored(number - shift, number - shift);
    cost += cost_of_row(row.json.size());
  }
  return cost;
}

SheetId add_hidden_sheet(Connection& db, std::string_view pin) {
  db.execute("INSERT INTO sheets (book, name, position) VALUES ('', ?, 0)", pin);
  return db.last_row_id();
}

void copy_sheet_rows(Connection& db, SheetId from, SheetId to, const RowRun& run) {
  const std::int64_t first = run.from + row_offset_of(db, from);
  db.execute(R"(INSERT INTO sheet_rows (sheet, place, cells, row_id, event)
                SELECT ?, place + ?, cells, coalesce(row_id, place), event FROM sheet_rows
                WHERE sheet = ? AND place BETWEEN ? AND ?)",
             to, run.to + row_offset_of(db, to) - first, from, first, first + run.count - 1);
}

void write_sheet_row(Connection& db, SheetId sheet, RowNumber number, const PackedRow& row,
                     std::optional<EventNumber> event) {
  const std::int64_t place = number + row_offset_of(db, sheet);
  if (row.width == 0) {
    db.execute("DELETE FROM sheet_rows WHERE sheet = ? AND place = ?", sheet, place);
  } else {
    const RowIdentity identity =
        row.identity ? *row.identity : RowIdentity{new_row_id(db, sheet), event};
    db.execute(
        "REPLACE INTO sheet_rows (sheet, place, cells, row_id, event) VALUES (?, ?, ?, ?, ?)",
        sheet, place, row.json, identity.id, identity.event);
  }
}

std::optional<SheetId> find_sheet_to_sweep(Connection& db, const Pins& pins) {
  Statement rows = db.query(R"(
      SELECT id, name FROM sheets WHERE book = ''
      AND id NOT IN (SELECT previous FROM sheets WHERE book <> '' AND previous NOT NULL))");
  while (rows.next()) {
    if (!pins.contains(rows.get<std::string>(1))) return rows.get<SheetId>(0);
  }
  return std::nullopt;
}

void sweep_sheet(Connection& db, SheetId sheet) {
  const RowNumber last = measure_sheet_rows(db, sheet, 1, kMaxRows, kStepCost).last;
  db.execute("DELETE FROM sheet_rows WHERE sheet = ? AND place <= ?", sheet,
             last + row_offset_of(db, sheet));
  if (last == kMaxRows) db.execute("DELETE FROM sheets WHERE id = ?", sheet);
}

}  // namespace ukebako::store
