// The route that edits a sheet's cells and rows.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "admin/api_response.h"
#include "admin/json_body.h"
#include "admin/recent_replies.h"
#include "admin/sheet_call.h"
#include "base/crypto.h"
#include "base/message.h"
#include "base/utf8.h"
#include "sheets/sheet_draft.h"
#include "sheets/sheet_edits.h"

namespace ukebako::admin {
namespace {

constexpr std::size_t kMaxEditsBody = 8 * kMiB;

// A few bytes can name a far column, and each cell before it then takes memory.
constexpr std::size_t kMaxEditedCells = 1'000'000;

std::int64_t edit_number(const JsonBody& edit, std::string_view key, std::int64_t highest) {
  const std::int64_t number = edit.required_integer(key);
  if (number >= 1 && number <= highest) return number;
  throw ApiException(
      400, "bad_request",
      Message("sheet.edit_out_of_range", "\"{key}\" must be from 1 to {highest}.", key, highest));
}

// `stored` is cells with their exact types, as an earlier reply's `undo` gave them.
Row stored_cells(const JsonBody& edit) {
  const std::string json = edit.required_text("stored");
  const Result<JsonView> cells = JsonView::parse(json);
  if (cells && cells->kind() == JsonView::Kind::array) return unpack(json);
  throw ApiException(400, "bad_request",
                     Message("sheet.bad_undo", "\"stored\" must be sent as `undo` gave it."));
}

SheetEdits parse_edits(const JsonBody& body, const TimeZone& zone) {
  const auto typed = [&](std::string_view text) { return typed_cell(to_utf8(text), zone); };
  SheetEdits edits;
  for (const JsonBody& edit : body.objects("set", {"row", "column", "from", "to", "stored"})) {
    Row to = edit.text("stored") ? stored_cells(edit) : Row{typed(edit.required_text("to"))};
    to.resize(1);
    edits.set.push_back({edit.required_integer("row"),
                         static_cast<std::size_t>(edit_number(edit, "column", kMaxColumns) - 1),
                         edit.required_text("from"), std::move(to.front())});
  }
  for (const JsonBody& edit : body.objects("delete", {"row", "from"})) {
    edits.remove.push_back({edit.required_integer("row"), edit.texts("from")});
  }
  for (const JsonBody& edit :
       body.objects("put_back", {"row", "event", "number", "stored", "left_gap"})) {
    edits.put_back.push_back({{edit.required_integer("row"), edit.integer("event")},
                              edit_number(edit, "number", kMaxRows),
                              stored_cells(edit),
                              edit.flag("left_gap")});
  }
  for (const JsonBody& edit : body.objects("add", {"texts"})) {
    Row& row = edits.add.emplace_back();
    for (const std::string& text : edit.texts("texts")) row.push_back(typed(text));
    if (pack(row).width == 0) {
      throw ApiException(
          400, "bad_request",
          Message("sheet.empty_row", "A new row needs a value in at least one cell."));
    }
  }
  return edits;
}

Json undo_json(const SheetEdits& undo) {
  const auto set = [](const SheetEdits::SetCell& edit) {
    return Json{{"row", edit.row},
                {"column", edit.column + 1},
                {"from", edit.from},
                {"stored", pack({edit.to}).json}};
  };
  const auto remove = [](const SheetEdits::DeleteRow& edit) {
    return Json{{"row", edit.row}, {"from", edit.from}};
  };
  const auto put_back = [](const SheetEdits::PutBackRow& edit) {
    return Json{{"row", edit.identity.id},
                {"event", edit.identity.event},
                {"number", edit.number},
                {"stored", pack(edit.cells).json},
                {"left_gap", edit.left_gap}};
  };
  return {{"set", array_of(undo.set, set)},
          {"delete", array_of(undo.remove, remove)},
          {"put_back", array_of(undo.put_back, put_back)}};
}

CurrentRows load_edited_rows(store::Connection& db, SheetId sheet, const SheetEdits& edits) {
  std::map<RowId, std::size_t> widths;
  for (const auto& edit : edits.set) widths[edit.row] = std::max(widths[edit.row], edit.column + 1);
  for (const auto& edit : edits.remove) widths.try_emplace(edit.row);
  for (const auto& edit : edits.put_back) widths.try_emplace(edit.identity.id);

  CurrentRows rows;
  std::size_t cells = 0;
  for (const auto& entry : widths) {
    store::visit_sheet_row(db, sheet, entry.first, [&](const StoredRow& row) {
      const auto added =
          rows.emplace(entry.first, CurrentRow{row.number, unpack(row.json), row.identity});
      cells += std::max(added.first->second.cells.size(), entry.second);
    });
    if (cells > kMaxEditedCells) {
      throw ApiException(
          413, "too_large",
          Message("sheet.too_many_edits", "One change may touch rows of {cells} cells in all.",
                  kMaxEditedCells));
    }
  }
  return rows;
}

// Columns have no ids, so their headings tell whether a script has moved them.
void check_headings(SheetDraft& sheet, const JsonBody& body, const TimeZone& zone) {
  const std::vector<std::string> seen = body.texts("header");
  std::vector<std::string> now;
  sheet.read(1, 1, [&](RowNumber /*number*/, std::string_view json) {
    now = display_row(unpack(json), zone);
  });
  now.resize(seen.size());
  if (now == seen) return;
  throw ApiException(409, "sheet_changed",
                     Message("sheet.columns_changed",
                             "The columns have changed since you looked. Nothing was changed."));
}

Response conflict_response(const std::vector<EditConflict>& conflicts, const CurrentRows& rows,
                           const TimeZone& zone) {
  const Json details = array_of(conflicts, [&](const EditConflict& conflict) {
    Json now;
    if (const auto row = rows.find(conflict.row); row != rows.end()) {
      const Row& cells = row->second.cells;
      if (!conflict.column) {
        now = display_row(cells, zone);
      } else {
        now = *conflict.column < cells.size() ? display(cells[*conflict.column], zone) : "";
      }
    }
    return Json{{"row", conflict.row},
                {"column", conflict.column ? Json(*conflict.column + 1) : Json()},
                {"now", now}};
  });
  const Message message("sheet.edit_conflict",
                        "Something that you edited has changed meanwhile. Nothing was changed.");
  return detailed_error({409, "edit_conflict", message}, "conflicts", details);
}

void count_edits(const SheetEdits& edits, AuditEntry& entry) {
  const auto note = [&](const char* kind, std::int64_t count) {
    if (count > 0) entry.details[kind] = std::to_string(count);
    entry.count = entry.count.value_or(0) + count;
  };
  note("cells_set", std::ssize(edits.set));
  note("rows_added", std::ssize(edits.add) + std::ssize(edits.put_back));
  note("rows_deleted", std::ssize(edits.remove));
}

// The same for a request that is sent again, if it has a key.
std::optional<std::string> identity_of_edit(const ApiCall& call, const JsonBody& body,
                                            const store::StoredSheet& sheet) {
  if (!body.text("key")) return std::nullopt;
  return fmt::format("{}\n{}\n{}\n{}", call.user->name, sheet.book, sheet.info.name,
                     sha256(call.request.body));
}

ServerResponse post_sheet_edits(RecentReplies& replies, const ApiCall& call) try {
  const TimeZone& zone = call.config.time_zone;
  const JsonBody body(call.request, {"key", "header", "set", "add", "delete", "put_back"});
  const SheetEdits edits = parse_edits(body, zone);

  SheetChange change(call);
  const store::StoredSheet before = change.existing_sheet();
  // Under the hold, since the first request may still be under way.
  const std::optional<std::string> identity = identity_of_edit(call, body, before);
  if (std::optional<std::string> earlier = identity ? replies.find(*identity) : std::nullopt) {
    call.audit.skip();
    return json_response(200, *std::move(earlier));
  }
  SheetDraft& draft = *change.book().find(before.info.name);
  check_headings(draft, body, zone);
  CurrentRows rows = call.store.read(
      [&](store::Connection& db) { return load_edited_rows(db, before.info.id, edits); });
  if (const auto conflicts = find_conflicts(edits, rows, zone); !conflicts.empty()) {
    return conflict_response(conflicts, rows, zone);
  }
  AppliedEdits applied = apply_edits(draft, edits, std::move(rows), zone);
  count_edits(edits, call.audit.entry);
  store::StoredSheet after;
  change.commit([&](store::Connection& db) {
    after = store::find_sheet(db, before.book, before.info.name).value();
  });

  // The book is still held, so these are the rows that were added.
  std::vector<RowId> added;
  call.workbooks.read_rows(after.info.id, applied.first_added, kMaxRows, [&](const StoredRow& row) {
    added.push_back(row.identity.id);
    applied.undo.remove.push_back({row.identity.id, display_row(unpack(row.json), zone)});
  });
  Response response = api_response(
      {{"sheet", sheet_json(after)}, {"added", added}, {"undo", undo_json(applied.undo)}});
  if (identity) replies.keep(*identity, response.body);
  return response;
} catch (const SheetLimitException& limit) {
  throw ApiException(400, "bad_request", limit.message);
}

}  // namespace

Routes sheet_edit_routes() {
  const auto post = [replies = std::make_shared<RecentReplies>()](const ApiCall& call) {
    return post_sheet_edits(*replies, call);
  };
  return {
      {"POST", "/api/sheets/{book}/{sheet}/edits", Role::admin, post, "sheet.edit", kMaxEditsBody}};
}

}  // namespace ukebako::admin
