// The routes that download and import sheets.
#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "admin/api_response.h"
#include "admin/json_body.h"
#include "admin/sheet_call.h"
#include "admin/sheet_export.h"
#include "base/message.h"
#include "base/utf8.h"
#include "sheets/csv_import.h"
#include "sheets/sheet_draft.h"
#include "sheets/sheet_edits.h"
#include "store/sheet_origins.h"

namespace ukebako::admin {
namespace {

constexpr std::string_view kXlsxType =
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

constexpr std::size_t kPreviewRows = 5;
constexpr std::size_t kPreviewColumns = 20;
constexpr std::size_t kPreviewCell = 200;

ServerResponse download_sheets(const ApiCall& call, const std::vector<store::StoredSheet>& sheets,
                               const std::string& name, SheetFormat format) {
  Result<SheetExport> made =
      SheetExport::of(call.store.readers(), sheets, format, call.config.time_zone);
  if (!made) throw ApiException(409, "conflict", made.error().message);
  call.audit.entry.details["format"] = name_of(format);
  std::int64_t rows = 0;
  for (const SheetExport::Content& content : made->contents()) rows += content.sheet.info.last_row;
  call.audit.entry.count = rows;
  return {download(name + '.' + std::string(name_of(format)),
                   format == SheetFormat::csv ? "text/csv; charset=utf-8" : kXlsxType),
          [file = *std::move(made), &database = call.store](net::Sink& sink) {
            if (!file.send([&](std::string_view piece) { return sink.write(piece); })) return;
            // If this cannot be stored, the next import only warns of more rows than it need.
            std::ignore = database.write([&](store::Connection& db) {
              for (const auto& [sheet, newest] : file.contents()) {
                store::mark_sheet_downloaded(db, sheet.info.id, newest);
              }
            });
          }};
}

template <SheetFormat format>
ServerResponse download_sheet(const ApiCall& call) {
  const store::StoredSheet sheet =
      call.store.read([&](store::Connection& db) { return sheet_or_404(call, db); });
  audit_sheet(call, sheet.book, sheet.info.name);
  return download_sheets(call, {sheet}, sheet.info.name, format);
}

ServerResponse download_book(const ApiCall& call) {
  const std::string book = named_book(call);
  const auto sheets =
      call.store.read([&](store::Connection& db) { return require_book(db, book, call.user); });
  if (!sheets) throw ApiException(404, "not_found", sheets.error().message);
  call.audit.entry.details["book"] = book;
  return download_sheets(call, *sheets, book, SheetFormat::xlsx);
}

ServerResponse note_download(const ApiCall& call) {
  const RowId newest = JsonBody(call.request, {"newest_row"}).required_integer("newest_row");
  const store::StoredSheet sheet =
      call.store.read([&](store::Connection& db) { return sheet_or_404(call, db); });
  audit_sheet(call, sheet.book, sheet.info.name);
  call.audit.entry.count = sheet.info.last_row;
  stored(call.store.write([&](store::Connection& db) {
    store::mark_sheet_downloaded(db, sheet.info.id, newest);
    call.audit.write(db);
  }));
  return api_response(sheet_json(sheet));
}

Response invalid_upload(const Error& cause) {
  const Message message =
      cause.message.then(Message("sheet.nothing_changed", "Nothing was changed."));
  return detailed_error({400, "invalid_csv", message}, "parameter", option_to_change(cause));
}

Json import_json(const store::StoredSheet& sheet, const Json& replaced,
                 const std::vector<Message>& warnings) {
  Json reply = sheet_json(sheet);
  reply["replaced"] = replaced;
  reply["warnings"] = array_of(warnings, [](const Message& warning) { return warning.text(); });
  reply["warnings_i18n"] = array_of(warnings, i18n_json);
  return reply;
}

// Returns the warnings.
Result<std::vector<Message>> read_upload(const ApiCall& call, const std::string& book,
                                         FunctionRef<void(const Row&)> visit) {
  const CsvOptions options{call.parameter("encoding").value_or(""),
                           call.parameter("separator").value_or(""),
                           call.parameter("dates").value_or(""),
                           call.parameter("locale").value_or(""), call.clock.now()};
  auto warnings = rows_from_csv(call.request.body, options, call.config.time_zone, visit);
  const auto uses_book = [&](const auto& entry) { return entry.second.uses_book(book); };
  if (warnings && call.user->sees_events() &&
      std::ranges::none_of(call.config.destinations, uses_book)) {
    warnings->push_back(
        Message("sheet.book_unused", "No destination uses the book {book}.", in_quotes(book)));
  }
  return warnings;
}

// What an import to this name would replace, or null.
Json replaced_json(store::Connection& db, const SheetName& name) {
  const auto sheet = store::find_sheet(db, name.book, name.sheet);
  if (!sheet) {
    new_sheet_name(name.book);
    new_sheet_name(name.sheet);
    return nullptr;
  }
  return {{"name", sheet->info.name},
          {"rows", sheet->info.last_row},
          {"revision", sheet->revision},
          {"arrived", store::count_rows_not_downloaded(db, sheet->info.id)}};
}

ServerResponse preview_import(const ApiCall& call) {
  const SheetName name =
      call.store.read([&](store::Connection& db) { return named_sheet(call, db); });
  const Json replaced =
      call.store.read([&](store::Connection& db) { return replaced_json(db, name); });
  store::StoredSheet sheet{.book = name.book, .info = {.name = name.sheet}};
  if (!replaced.is_null()) sheet.info.name = replaced.at("name").get<std::string>();

  Json preview = Json::array();
  RowNumber number = 0;
  const auto warnings = read_upload(call, name.book, [&](const Row& row) {
    ++number;
    const std::int64_t width = pack(row).width;
    if (width == 0) return;
    sheet.info.last_row = number;
    sheet.info.last_column = std::max(sheet.info.last_column, width);
    if (preview.size() == kPreviewRows) return;
    std::vector<std::string> texts = display_row(row, call.config.time_zone);
    texts.resize(std::min(texts.size(), kPreviewColumns));
    preview.push_back(
        array_of(texts, [](const std::string& text) { return utf8_head(text, kPreviewCell); }));
  });
  if (!warnings) return invalid_upload(warnings.error());
  Json reply = import_json(sheet, replaced, *warnings);
  reply["preview"] = preview;
  return api_response(reply);
}

ServerResponse import_sheet(const ApiCall& call) try {
  SheetChange change(call);
  const SheetName& name = change.name();
  const Json replaced =
      call.store.read([&](store::Connection& db) { return replaced_json(db, name); });
  SheetDraft& draft = *change.book().find_or_add(name.sheet);
  draft.keep_previous();
  draft.delete_rows(1, kMaxRows);
  if (const auto frozen_rows = call.integer("frozen_rows", 0, kMaxRows)) {
    draft.set_layout({frozen_rows, draft.layout().number_formats});
  }
  RowNumber number = 0;
  const auto warnings =
      read_upload(call, name.book, [&](const Row& row) { draft.write(++number, pack(row)); });
  if (!warnings) return invalid_upload(warnings.error());

  store::StoredSheet sheet;
  change.commit([&](store::Connection& db) {
    sheet = store::find_sheet(db, name.book, name.sheet).value();
    call.audit.entry.count = sheet.info.last_row;
    store::mark_sheet_downloaded(db, sheet.info.id, store::newest_row_id(db, sheet.info.id));
  });
  return api_response(import_json(sheet, replaced, *warnings));
} catch (const SheetLimitException& limit) {
  return invalid_upload(Error{limit.message});
}

}  // namespace

Routes sheet_file_routes() {
  return {
      {"GET", "/api/sheets/{book}.xlsx", Role::viewer, download_book, "sheet.export"},
      {"GET", "/api/sheets/{book}/{sheet}.xlsx", Role::viewer, download_sheet<SheetFormat::xlsx>,
       "sheet.export"},
      {"GET", "/api/sheets/{book}/{sheet}.csv", Role::viewer, download_sheet<SheetFormat::csv>,
       "sheet.export"},
      {"PUT", "/api/sheets/{book}/{sheet}.csv", Role::admin, import_sheet, "sheet.import",
       kMaxCsvFile},
      {"POST", "/api/sheets/{book}/{sheet}/preview", Role::admin, preview_import, kNotAudited,
       kMaxCsvFile},
      {"POST", "/api/sheets/{book}/{sheet}/downloaded", Role::admin, note_download, "sheet.export"},
  };
}

}  // namespace ukebako::admin
