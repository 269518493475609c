// The routes that list, page through, rename, delete and restore sheets.
#include "admin/api_response.h"
#include "admin/json_body.h"
#include "admin/sheet_call.h"
#include "base/utf8.h"

namespace ukebako::admin {
namespace {

// A page ends early at this, with a cursor, so that no request is slow.
constexpr Duration kMaxSheetSearch = 1s;

ServerResponse get_sheets(const ApiCall& call) {
  auto sheets = call.store.read([](store::Connection& db) { return store::list_sheets(db); });
  std::erase_if(sheets, [&](const auto& sheet) { return !call.user->sees_book(sheet.book); });
  return api_response({{"sheets", array_of(sheets, sheet_json)}});
}

// The cursor is the number of the first row that has not been looked at.
void fill_sheet_page(const ApiCall& call, store::Connection& db, const SheetInfo& sheet,
                     Json& page) {
  const auto limit = static_cast<std::size_t>(call.integer("limit", 1, 500).value_or(50));
  const RowFilter filter = requested_filter(call);
  const store::RowOrder order = requested_order(call);
  RowNumber first = 2;
  RowNumber last = sheet.last_row;
  if (const auto cursor = call.integer("cursor", 2, kMaxRows)) {
    (order == store::RowOrder::ascending ? first : last) = *cursor;
  }

  const SteadyTime deadline = call.clock.steady() + kMaxSheetSearch;
  Json& rows = page["rows"];
  std::size_t size = 0;
  store::visit_stored_rows(db, sheet.id, first, last, order, [&](const StoredRow& row) {
    if (rows.size() == limit || size > kMaxSheetPage || call.clock.steady() > deadline) {
      page["next_cursor"] = std::to_string(row.number);
      return false;
    }
    if (filter.passes(row)) {
      rows.push_back(sheet_row_json(row, call));
      size += row.json.size();
    }
    return true;
  });
}

ServerResponse get_sheet_rows(const ApiCall& call) {
  return api_response(call.store.read([&](store::Connection& db) {
    const store::StoredSheet sheet = sheet_or_404(call, db);
    Json page = {{"sheet", sheet_json(sheet)},
                 {"header", Json::array()},
                 {"rows", Json::array()},
                 {"next_cursor", nullptr}};
    store::visit_stored_rows(db, sheet.info.id, 1, 1, store::RowOrder::ascending,
                             [&](const StoredRow& row) {
                               page["header"] = sheet_cells_json(unpack(row.json));
                               return false;
                             });
    fill_sheet_page(call, db, sheet.info, page);
    return page;
  }));
}

ServerResponse rename_sheet(const ApiCall& call) {
  const std::string name = new_sheet_name(JsonBody(call.request, {"name"}).required_text("name"));
  SheetChange change(call);
  const auto sheet = change.book().find(change.existing_sheet().info.name);
  if (const auto other = change.book().find(name); other && other != sheet) {
    throw ApiException(409, "conflict",
                       Message("sheet.name_taken", "The book already has a sheet {name}.",
                               in_quotes(other->name())));
  }
  sheet->rename(name);
  call.audit.entry.details["new_name"] = name;
  Json reply;
  change.commit([&](store::Connection& db) {
    reply = sheet_json(store::find_sheet(db, change.name().book, name).value());
  });
  return api_response(reply);
}

ServerResponse delete_sheet(const ApiCall& call) {
  SheetChange change(call);
  const store::StoredSheet sheet = change.existing_sheet();
  change.book().remove(*change.book().find(sheet.info.name));
  call.audit.entry.count = sheet.info.last_row;
  change.commit([](store::Connection& /*db*/) {});
  return api_response(sheet_json(sheet));
}

ServerResponse restore_sheet(const ApiCall& call) {
  SheetChange change(call);
  const store::StoredSheet sheet = change.existing_sheet();
  if (!sheet.previous) {
    throw ApiException(
        409, "conflict",
        Message("sheet.nothing_to_restore",
                "No import has replaced the sheet {name}, so there is nothing to restore.",
                in_quotes(sheet.info.name)));
  }
  Json reply;
  change.commit([&](store::Connection& db) {
    store::restore_previous_sheet(db, sheet);
    const auto restored = store::find_sheet(db, sheet.book, sheet.info.name).value();
    call.audit.entry.count = restored.info.last_row;
    reply = sheet_json(restored);
  });
  return api_response(reply);
}

}  // namespace

Routes sheet_routes() {
  Routes routes = {
      {"GET", "/api/sheets", Role::sheets, get_sheets},
      {"GET", "/api/sheets/{book}/{sheet}/rows", Role::viewer, get_sheet_rows},
      {"POST", "/api/sheets/{book}/{sheet}/rename", Role::admin, rename_sheet, "sheet.rename"},
      {"POST", "/api/sheets/{book}/{sheet}/restore", Role::admin, restore_sheet, "sheet.restore"},
      {"DELETE", "/api/sheets/{book}/{sheet}", Role::admin, delete_sheet, "sheet.delete"},
  };
  for (const Routes& more : {sheet_view_routes(), sheet_edit_routes(), sheet_file_routes()}) {
    routes.insert(routes.end(), more.begin(), more.end());
  }
  return routes;
}

}  // namespace ukebako::admin
