// What the routes under /api/sheets share: finding the sheet that a call names, changing it, and
// its JSON. It brings in a large header. Each value belongs to one call.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "admin/route.h"
#include "base/function_ref.h"
#include "base/json.h"
#include "sheets/row_filter.h"
#include "sheets/sheet_draft.h"
#include "store/sheets.h"

namespace ukebako::admin {

// A page ends early at this size, so that no reply is large.
constexpr std::size_t kMaxSheetPage = 4 * kMiB;

struct SheetName {
  std::string book;
  std::string sheet;
};

// Trimmed, unless it is stored with its spaces. No URL can have "." or ".." in its path, so the
// query's `book` and `sheet` take the place of the path's.
SheetName named_sheet(const ApiCall& call, store::Connection& db);
std::string named_book(const ApiCall& call);

store::StoredSheet sheet_or_404(const ApiCall& call, store::Connection& db);

// The 403 for a `sheets` user who asks for anything but their books.
ApiException beyond_books(const config::User& user);

// Tells the audit log which sheet the call has come to.
void audit_sheet(const ApiCall& call, const std::string& book, const std::string& sheet);

// Trimmed. One that cannot name a new book or sheet is a 400.
std::string new_sheet_name(std::string_view name);

// From the query's `q`, `filter.COLUMN`, `event` and `order`.
RowFilter requested_filter(const ApiCall& call);
store::RowOrder requested_order(const ApiCall& call);

// A change to the sheet that a call names. It holds the book, so no script runs meanwhile. If the
// query has a `revision` and the sheet has another, it is a 409.
class SheetChange {
 public:
  explicit SheetChange(const ApiCall& call);

  const SheetName& name() const { return name_; }
  const std::optional<store::StoredSheet>& stored_sheet() const { return stored_; }
  store::StoredSheet existing_sheet() const;  // or a 404
  BookDraft& book() { return book_; }

  // Stores what was drafted, and runs `afterwards` in the same job. Then it writes the call's
  // entry in the audit log.
  void commit(FunctionRef<void(store::Connection&)> afterwards);

 private:
  const ApiCall& call_;
  const SheetName name_;
  const std::shared_ptr<WorkbookChanges> changes_;
  const std::optional<store::StoredSheet> stored_;
  std::size_t size_ = 0;
  BookDraft book_;
};

// The reply to an error, with one more member in its `error`.
Response detailed_error(const ApiException& error, const std::string& key, const Json& detail);

Json sheet_json(const store::StoredSheet& sheet);
Json sheet_cells_json(const Row& row);
Json sheet_row_json(const StoredRow& row, const ApiCall& call);

Routes sheet_view_routes();
Routes sheet_edit_routes();
Routes sheet_file_routes();

}  // namespace ukebako::admin
