// The SQL of sheets and of the values that scripts keep. Call the functions inside Store::read or
// Store::write.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/workbook.h"
#include "store/connection.h"
#include "store/readers.h"

namespace ukebako::store {

// Call it in the transaction that records the success, and let `changes` go only after the commit.
void apply_workbook_changes(Connection& db, const WorkbookChanges& changes);

// A server has exactly one, since it keeps the holds. `readers` outlives it.
std::unique_ptr<Workbooks> make_workbooks(Readers& readers);

struct StoredSheet {
  std::string book;
  SheetInfo info;
  std::int64_t revision = 0;  // grows with each change
};

std::vector<StoredSheet> list_sheets(Connection& db);  // by book, then in the order of their tabs
std::optional<StoredSheet> find_sheet(Connection& db, std::string_view book, std::string_view name);

enum class RowOrder { ascending, descending };

// Visits the rows with content from `first` to `last`, until `visit` returns false.
void visit_sheet_rows(Connection& db, SheetId sheet, RowNumber first, RowNumber last,
                      RowOrder order, FunctionRef<bool(RowNumber, std::string_view json)> visit);

}  // namespace ukebako::store
