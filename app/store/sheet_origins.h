// The SQL of when rows came into a sheet, and which event added them. Call the functions inside
// Store::read or Store::write.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "model/event.h"
#include "sheets/workbook.h"
#include "store/connection.h"

namespace ukebako::store {

// Any row that is added later has a higher id.
RowId newest_row_id(Connection& db, SheetId sheet);

// Of the rows from that number on, in their order.
std::vector<RowId> row_ids_from(Connection& db, SheetId sheet, RowNumber first);

// In the order in which they were added.
std::vector<RowId> rows_added_after(Connection& db, SheetId sheet, RowId newest,
                                    std::int64_t limit);

// Records that someone has a file with the rows up to `newest`.
void mark_sheet_downloaded(Connection& db, SheetId sheet, RowId newest);
std::int64_t count_rows_not_downloaded(Connection& db, SheetId sheet);

struct AddedRows {
  std::string book;
  std::string sheet;
  std::int64_t count = 0;
};

// The rows that an event has added and that are still there, by sheet.
std::vector<AddedRows> rows_added_by(Connection& db, EventNumber event);

// The sheet and the number of each, also in sheets that are hidden.
std::vector<std::pair<SheetId, RowNumber>> numbers_of_rows_added_by(Connection& db,
                                                                    EventNumber event);

}  // namespace ukebako::store
