#include "admin/sheet_call.h"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "admin/sheet_export.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sheets/sheet_edits.h"
#include "store/staging.h"

namespace ukebako::admin {
namespace {

constexpr Duration kBookLockTimeout = 60s;

std::string trimmed_sheet_name(std::string_view name) {
  constexpr std::string_view kWideSpace = "　";
  for (std::size_t size = 0; size != name.size();) {
    size = name.size();
    name = trim(name);
    if (name.starts_with(kWideSpace)) name.remove_prefix(kWideSpace.size());
    if (name.ends_with(kWideSpace)) name.remove_suffix(kWideSpace.size());
  }
  return std::string(name);
}

ColumnFilter parse_column_filter(std::string_view column_text, std::string_view value) {
  const std::int64_t column = parse_integer(column_text).value_or(0);
  const auto [test_name, text] = split_once(value, ':');
  const auto test = from_name<CellTest>(test_name);
  if (!test || column < 1 || column > kMaxColumns) {
    throw ApiException(400, "bad_request",
                       Message("sheet.bad_filter",
                               "A filter is written as filter.3=is:done, with the column's number "
                               "and contains, is or is_not."));
  }
  return {static_cast<std::size_t>(column - 1), *test, std::string(text)};
}

std::shared_ptr<WorkbookChanges> hold_book(const ApiCall& call, const std::string& book) {
  auto changes = std::make_shared<WorkbookChanges>();
  changes->hold = call.workbooks.hold({book}, kBookLockTimeout, {});
  if (!changes->hold) {
    throw ApiException(
        409, "conflict",
        Message("sheet.book_in_use", "A script is using the book {book}. Try again later.",
                in_quotes(book)));
  }
  return changes;
}

}  // namespace

std::string named_book(const ApiCall& call) {
  return call.parameter("book").value_or(call.path("book"));
}

SheetName named_sheet(const ApiCall& call, store::Connection& db) {
  SheetName name{named_book(call), call.parameter("sheet").value_or(call.path("sheet"))};
  if (store::find_sheet(db, name.book, name.sheet)) return name;
  if (store::list_sheets_of(db, name.book).empty()) name.book = trimmed_sheet_name(name.book);
  if (!call.user->sees_book(name.book)) throw beyond_books(*call.user);
  name.sheet = trimmed_sheet_name(name.sheet);
  return name;
}

store::StoredSheet sheet_or_404(const ApiCall& call, store::Connection& db) {
  const SheetName name = named_sheet(call, db);
  Result<store::StoredSheet> sheet = require_sheet(db, name.book, name.sheet, call.user);
  if (!sheet) throw ApiException(404, "not_found", sheet.error().message);
  return *std::move(sheet);
}

ApiException beyond_books(const config::User& user) {
  return {403, "forbidden",
          Message("api.beyond_books", "The user {name} may only use these books: {books}.",
                  user.name, join(user.books, ", "))};
}

void audit_sheet(const ApiCall& call, const std::string& book, const std::string& sheet) {
  call.audit.entry.details["book"] = book;
  call.audit.entry.details["sheet"] = sheet;
}

std::string new_sheet_name(std::string_view name) {
  std::string trimmed = trimmed_sheet_name(name);
  const Result<> fit = check_sheet_name(trimmed);
  if (!fit) throw ApiException(400, "bad_request", fit.error().message);
  if (trimmed == "." || trimmed == "..") {
    throw ApiException(
        400, "bad_request",
        Message("sheet.dot_name", "{name} cannot name a book or a sheet. Choose another name.",
                in_quotes(trimmed)));
  }
  return trimmed;
}

RowFilter requested_filter(const ApiCall& call) {
  const std::optional<EventNumber> event = call.integer("event", 1);
  if (event && !call.user->sees_events()) throw beyond_books(*call.user);
  std::vector<ColumnFilter> columns;
  for (const Field& field : parse_form(call.request.query)) {
    const auto [prefix, column] = split_once(field.name, '.');
    if (prefix == "filter") columns.push_back(parse_column_filter(column, field.value));
  }
  return {call.parameter("q").value_or(""), std::move(columns), event, call.config.time_zone};
}

store::RowOrder requested_order(const ApiCall& call) {
  const std::string order = call.parameter("order").value_or("asc");
  if (order == "asc") return store::RowOrder::ascending;
  if (order == "desc") return store::RowOrder::descending;
  throw ApiException(
      400, "bad_request",
      Message("sheet.bad_order", "`order` is asc or desc, not {order}.", in_quotes(order)));
}

SheetChange::SheetChange(const ApiCall& call)
    : call_(call),
      name_(call.store.read([&](store::Connection& db) { return named_sheet(call, db); })),
      changes_(hold_book(call, name_.book)),
      stored_(call.store.read(
          [&](store::Connection& db) { return store::find_sheet(db, name_.book, name_.sheet); })),
      book_(call.workbooks, name_.book, size_) {
  const auto seen = call.integer("revision", 0);
  if (seen && *seen != (stored_ ? stored_->revision : 0)) {
    throw ApiException(
        409, "sheet_changed",
        Message("sheet.changed", "The sheet has changed since you looked. Nothing was changed."));
  }
}

store::StoredSheet SheetChange::existing_sheet() const {
  if (stored_) return *stored_;
  return call_.store.read([&](store::Connection& db) { return sheet_or_404(call_, db); });
}

void SheetChange::commit(FunctionRef<void(store::Connection&)> afterwards) {
  book_.finish(*changes_);
  audit_sheet(call_, name_.book, stored_ ? stored_->info.name : name_.sheet);
  const auto staged = stored(store::stage_workbook_changes(call_.store, changes_));
  const bool is_applied = stored(call_.store.write([&](store::Connection& db) {
    // Renaming a book does not wait for the hold.
    const auto now = store::find_sheet(db, name_.book, name_.sheet);
    if ((now ? now->info.id : 0) != (stored_ ? stored_->info.id : 0)) return false;
    store::apply_workbook_changes(db, *staged);
    afterwards(db);
    call_.audit.write(db);
    return true;
  }));
  if (!is_applied) {
    throw ApiException(
        503, "unavailable",
        Message("sheet.book_renamed", "The book was renamed meanwhile. Nothing was changed."));
  }
}

Response detailed_error(const ApiException& error, const std::string& key, const Json& detail) {
  Response response = error_response(error);
  Json reply = Json::parse(response.body);
  reply["error"][key] = detail;
  response.body = to_text(reply);
  return response;
}

Json sheet_json(const store::StoredSheet& sheet) {
  return {{"book", sheet.book},          {"name", sheet.info.name},
          {"rows", sheet.info.last_row}, {"columns", sheet.info.last_column},
          {"revision", sheet.revision},  {"restorable", sheet.previous.has_value()}};
}

Json sheet_cells_json(const Row& row) {
  Json cells = Json::array();
  for (const Cell& cell : row) {
    if (const auto* time = std::get_if<Time>(&cell.value)) {
      cells.push_back({{"date", *time}});
    } else if (!cell.spelling.empty()) {
      cells.push_back(cell.spelling);
    } else {
      std::visit([&](const auto& value) { cells.push_back(value); }, cell.value);
    }
  }
  return cells;
}

Json sheet_row_json(const StoredRow& row, const ApiCall& call) {
  const Row cells = unpack(row.json);
  return {{"number", row.number},
          {"id", row.identity.id},
          {"event", call.user->sees_events() ? row.identity.event : std::nullopt},
          {"cells", sheet_cells_json(cells)},
          {"texts", display_row(cells, call.config.time_zone)}};
}

}  // namespace ukebako::admin
