#include "store/sheet_origins.h"

#include <algorithm>

namespace ukebako::store {
namespace {

// Rows of format 1 have their places as ids, which stay far below this and the time.
constexpr RowId kAboveAllPlaces = RowId{1} << 40;

}  // namespace

RowId newest_row_id(Connection& db, SheetId sheet) {
  const auto newest = db.value<RowId>(
      "SELECT max(row_id) FROM sheet_rows WHERE sheet = ? AND row_id NOT NULL", sheet);
  return std::max(newest.value_or(0), kAboveAllPlaces);
}

std::vector<RowId> row_ids_from(Connection& db, SheetId sheet, RowNumber first) {
  return db.values<RowId>(R"(
      SELECT coalesce(row_id, place) FROM sheet_rows
      WHERE sheet = ?1 AND place >= ?2 + (SELECT row_offset FROM sheets WHERE id = ?1)
      ORDER BY place)",
                          sheet, first);
}

std::vector<RowId> rows_added_after(Connection& db, SheetId sheet, RowId newest,
                                    std::int64_t limit) {
  return db.values<RowId>(
      "SELECT row_id FROM sheet_rows WHERE sheet = ? AND row_id > ? ORDER BY row_id LIMIT ?", sheet,
      newest, limit);
}

void mark_sheet_downloaded(Connection& db, SheetId sheet, RowId newest) {
  db.execute("UPDATE sheets SET downloaded_row = ?1 WHERE id = ?2 AND downloaded_row IS NOT ?1",
             newest, sheet);
}

std::int64_t count_rows_not_downloaded(Connection& db, SheetId sheet) {
  const auto newest = db.value<RowId>("SELECT downloaded_row FROM sheets WHERE id = ?", sheet);
  return db
      .value<std::int64_t>("SELECT count(*) FROM sheet_rows WHERE sheet = ? AND row_id > ?", sheet,
                           newest.value_or(kAboveAllPlaces))
      .value_or(0);
}

std::vector<AddedRows> rows_added_by(Connection& db, EventNumber event) {
  std::vector<AddedRows> found;
  Statement rows = db.query(R"(
      SELECT book, name, count(*) FROM sheet_rows CROSS JOIN sheets ON sheets.id = sheet
      WHERE event = ? AND book <> '' GROUP BY book, name)",
                            event);
  while (rows.next()) {
    AddedRows& added = found.emplace_back();
    rows.read(added.book, added.sheet, added.count);
  }
  return found;
}

std::vector<std::pair<SheetId, RowNumber>> numbers_of_rows_added_by(Connection& db,
                                                                    EventNumber event) {
  Statement rows = db.query(R"(
      SELECT sheet, place - row_offset FROM sheet_rows CROSS JOIN sheets ON sheets.id = sheet
      WHERE event = ?)",
                            event);
  return rows.rows<std::pair<SheetId, RowNumber>>(
      [](auto& it) { return std::tie(it.first, it.second); });
}

}  // namespace ukebako::store
