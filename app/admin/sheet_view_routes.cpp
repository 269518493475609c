// The route through which the grid reads a sheet.
#include <algorithm>
#include <memory>

#include "admin/api_response.h"
#include "admin/sheet_call.h"
#include "admin/sheet_views.h"
#include "store/sheet_origins.h"

namespace ukebako::admin {
namespace {

constexpr std::int64_t kMaxNewRowsLookedAt = 1000;

ViewOrder requested_view_order(const ApiCall& call) {
  ViewOrder order{.direction = requested_order(call)};
  if (const auto column = call.integer("sort", 1, kMaxColumns)) {
    order.column = static_cast<std::size_t>(*column - 1);
  }
  return order;
}

std::int64_t count_new_rows(store::Connection& db, SheetId sheet, const SheetView& view,
                            const RowFilter& filter) {
  std::int64_t count = 0;
  for (const RowId id : store::rows_added_after(db, sheet, view.newest, kMaxNewRowsLookedAt)) {
    store::visit_sheet_row(db, sheet, id, [&](const StoredRow& row) {
      if (row.number > 1 && filter.passes(row)) ++count;
    });
  }
  return count;
}

// Where the row with that number stands in the view, or else the next row with content.
std::optional<std::size_t> position_in_view(store::Connection& db, SheetId sheet,
                                            const SheetView& view, RowNumber number) {
  auto found = view.rows.end();
  store::visit_stored_rows(db, sheet, std::max<RowNumber>(number, 2), kMaxRows,
                           store::RowOrder::ascending, [&](const StoredRow& row) {
                             found = std::find(view.rows.begin(), view.rows.end(), row.identity.id);
                             return false;
                           });
  if (found == view.rows.end()) return std::nullopt;
  return static_cast<std::size_t>(found - view.rows.begin());
}

// A row that has been deleted keeps its place, as null.
Json view_rows_json(const ApiCall& call, store::Connection& db, SheetId sheet,
                    const SheetView& view) {
  const auto first = static_cast<std::size_t>(call.integer("offset", 0, kMaxRows).value_or(0));
  const auto limit = static_cast<std::size_t>(call.integer("limit", 1, 500).value_or(50));
  Json rows = Json::array();
  std::size_t size = 0;
  for (std::size_t at = first;
       at < std::min(first + limit, view.rows.size()) && size <= kMaxSheetPage; ++at) {
    rows.push_back(nullptr);
    store::visit_sheet_row(db, sheet, view.rows[at], [&](const StoredRow& row) {
      rows.back() = sheet_row_json(row, call);
      size += row.json.size();
    });
  }
  return rows;
}

Json sheet_view_json(const ApiCall& call, store::Connection& db, SheetViews& views) {
  const store::StoredSheet sheet = sheet_or_404(call, db);
  const SheetId id = sheet.info.id;
  const RowFilter filter = requested_filter(call);
  std::shared_ptr<const SheetView> view = views.find(call.parameter("view").value_or(""));
  // Another book's view would tell of rows that the user may not see.
  if (!view || view->book != sheet.book) {
    SheetView made =
        make_sheet_view(db, sheet.info, filter, requested_view_order(call), call.clock);
    made.book = sheet.book;
    view = views.keep(std::move(made));
  }

  Json header;
  store::visit_stored_rows(db, id, 1, 1, store::RowOrder::ascending, [&](const StoredRow& row) {
    header = sheet_row_json(row, call);
    return false;
  });
  const std::optional<RowNumber> wanted = call.integer("find_row", 1, kMaxRows);
  return {{"sheet", sheet_json(sheet)},
          {"view", view->id},
          {"matches", view->rows.size()},
          {"searched_to", view->searched_to},
          {"new_rows", count_new_rows(db, id, *view, filter)},
          {"found_at", wanted ? position_in_view(db, id, *view, *wanted) : std::nullopt},
          {"header", header},
          {"rows", view_rows_json(call, db, id, *view)}};
}

}  // namespace

Routes sheet_view_routes() {
  const auto get_view =
      [views = std::make_shared<SheetViews>()](const ApiCall& call) -> ServerResponse {
    return api_response(
        call.store.read([&](store::Connection& db) { return sheet_view_json(call, db, *views); },
                        2 * kMaxViewSearch));
  };
  return {{"GET", "/api/sheets/{book}/{sheet}/view", Role::viewer, get_view}};
}

}  // namespace ukebako::admin
