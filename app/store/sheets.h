// The SQL of sheets and of the values that scripts keep. Call the functions inside Store::read or
// Store::write.
#pragma once

#include <memory>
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

}  // namespace ukebako::store
