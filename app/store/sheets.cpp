#include "store/sheets.h"

#include <algorithm>
#include <limits>

namespace ukebako::store {
namespace {

constexpr std::string_view kSelectSheets =
    "SELECT book, id, name, column_count, revision,"
    " coalesce((SELECT max(place) FROM sheet_rows WHERE sheet = sheets.id) - row_offset, 0)"
    " FROM sheets ";

template <typename... Args>
std::vector<StoredSheet> select_sheets(Connection& db, std::string_view clauses,
                                       const Args&... arguments) {
  std::vector<StoredSheet> sheets;
  for (Statement rows = db.query(std::string(kSelectSheets).append(clauses), arguments...);
       rows.next();) {
    StoredSheet& sheet = sheets.emplace_back();
    rows.read(sheet.book, sheet.info.id, sheet.info.name, sheet.info.last_column, sheet.revision,
              sheet.info.last_row);
  }
  return sheets;
}

std::int64_t row_offset_of(Connection& db, SheetId sheet) {
  return db.value<std::int64_t>("SELECT row_offset FROM sheets WHERE id = ?", sheet).value_or(0);
}

// The longest run keeps its places and the offset changes instead, so a row that comes or goes
// below the heading of a large sheet moves the heading alone.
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

  const RowRun& longest = *std::max_element(
      kept.begin(), kept.end(), [](const RowRun& a, const RowRun& b) { return a.count < b.count; });
  // SQLite checks the key row by row, so rows wait far away until all have left their places.
  constexpr std::int64_t kFarAway = std::int64_t{1} << 60;
  for (const RowRun& run : kept) {
    const std::int64_t distance = (run.to - run.from) - (longest.to - longest.from);
    if (distance == 0) continue;
    db.execute("UPDATE sheet_rows SET place = place + ? WHERE sheet = ? AND place BETWEEN ? AND ?",
               kFarAway + distance, sheet, run.from + offset, run.from + offset + run.count - 1);
  }
  db.execute("UPDATE sheet_rows SET place = place - ? WHERE sheet = ? AND place > ?", kFarAway,
             sheet, kFarAway / 2);
  db.execute("UPDATE sheets SET row_offset = ? WHERE id = ?", offset + longest.from - longest.to,
             sheet);
}

void apply_sheet_changes(Connection& db, const SheetChanges& changes) {
  SheetId sheet = changes.info.id;
  if (sheet == 0) {
    db.execute("INSERT INTO sheets (book, name, position) VALUES (?, ?, 0)", changes.book,
               changes.info.name);
    sheet = db.last_row_id();
  }
  db.execute("UPDATE sheets SET name = ?1 WHERE id = ?2 AND name <> ?1", changes.info.name, sheet);
  db.execute(
      "UPDATE sheets SET position = ?, column_count = ?, revision = revision + 1 WHERE id = ?",
      changes.position, changes.info.last_column, sheet);
  if (changes.kept) move_sheet_rows(db, sheet, *changes.kept);

  const std::int64_t offset = row_offset_of(db, sheet);
  for (const auto& [number, row] : changes.rows) {
    if (row.width == 0) {
      db.execute("DELETE FROM sheet_rows WHERE sheet = ? AND place = ?", sheet, number + offset);
    } else {
      db.execute("REPLACE INTO sheet_rows (sheet, place, cells) VALUES (?, ?, ?)", sheet,
                 number + offset, row.json);
    }
  }
}

void apply_script_values(Connection& db, const WorkbookChanges& changes) {
  if (changes.values.empty()) return;
  db.execute("DELETE FROM script_values WHERE expires_at <= ?", changes.at);
  for (const auto& [key, value] : changes.values) {
    if (value) {
      db.execute(
          "REPLACE INTO script_values (destination, scope, key, value, expires_at)"
          " VALUES (?, ?, ?, ?, ?)",
          changes.destination, key.scope, key.key, value->text, value->expires_at);
    } else {
      db.execute("DELETE FROM script_values WHERE destination = ? AND scope = ? AND key = ?",
                 changes.destination, key.scope, key.key);
    }
  }
}

class StoredWorkbooks final : public Workbooks {
 public:
  explicit StoredWorkbooks(Readers& readers) : readers_(readers) {}

  std::vector<SheetInfo> sheets(std::string_view book) override {
    return readers_.read([&](Connection& db) {
      std::vector<SheetInfo> found;
      for (StoredSheet& sheet : select_sheets(db, "WHERE book = ? ORDER BY position", book)) {
        found.push_back(std::move(sheet.info));
      }
      return found;
    });
  }

  void read_rows(SheetId sheet, RowNumber first, RowNumber last, RowVisitor visit) override {
    readers_.read([&](Connection& db) {
      visit_sheet_rows(db, sheet, first, last, RowOrder::ascending,
                       [&](RowNumber number, std::string_view json) {
                         visit(number, json);
                         return true;
                       });
    });
  }

  std::optional<ScriptValue> value(std::string_view destination, const ScriptKey& key) override {
    return readers_.read([&](Connection& db) {
      Statement row = db.query(
          "SELECT value, expires_at FROM script_values"
          " WHERE destination = ? AND scope = ? AND key = ?",
          destination, key.scope, key.key);
      std::optional<ScriptValue> found;
      if (row.next()) found = {row.get<std::string>(0), row.get<std::optional<Time>>(1)};
      return found;
    });
  }

  std::map<std::string, ScriptValue> values(std::string_view destination,
                                            std::string_view scope) override {
    return readers_.read([&](Connection& db) {
      Statement rows = db.query(
          "SELECT key, value, expires_at FROM script_values WHERE destination = ? AND scope = ?",
          destination, scope);
      std::map<std::string, ScriptValue> found;
      while (rows.next()) {
        found[rows.get<std::string>(0)] = {rows.get<std::string>(1),
                                           rows.get<std::optional<Time>>(2)};
      }
      return found;
    });
  }

 private:
  Readers& readers_;
};

}  // namespace

void apply_workbook_changes(Connection& db, const WorkbookChanges& changes) {
  for (const SheetId sheet : changes.removed_sheets) {
    db.execute("DELETE FROM sheets WHERE id = ?", sheet);
  }
  // A sheet may take the name that another gives up, so old names go first.
  for (const SheetChanges& sheet : changes.sheets) {
    db.execute("UPDATE sheets SET name = char(1) || id WHERE id = ? AND name <> ?", sheet.info.id,
               sheet.info.name);
  }
  for (const SheetChanges& sheet : changes.sheets) apply_sheet_changes(db, sheet);
  apply_script_values(db, changes);
}

std::unique_ptr<Workbooks> make_workbooks(Readers& readers) {
  return std::make_unique<StoredWorkbooks>(readers);
}

std::vector<StoredSheet> list_sheets(Connection& db) {
  return select_sheets(db, "ORDER BY book, position");
}

std::optional<StoredSheet> find_sheet(Connection& db, std::string_view book,
                                      std::string_view name) {
  auto found = select_sheets(db, "WHERE book = ? AND name = ? COLLATE NOCASE", book, name);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void visit_sheet_rows(Connection& db, SheetId sheet, RowNumber first, RowNumber last,
                      RowOrder order, FunctionRef<bool(RowNumber, std::string_view json)> visit) {
  const std::int64_t offset = row_offset_of(db, sheet);
  Statement rows = db.query(
      std::string("SELECT place, cells FROM sheet_rows WHERE sheet = ? AND place BETWEEN ? AND ?") +
          (order == RowOrder::ascending ? " ORDER BY place" : " ORDER BY place DESC"),
      sheet, first + offset, last + offset);
  while (rows.next() && visit(rows.get<std::int64_t>(0) - offset, rows.get<std::string_view>(1))) {
  }
}

}  // namespace ukebako::store
