#include "admin/sheet_export.h"

#include <fmt/core.h>

#include <cerrno>
#include <optional>
#include <stdexcept>
#include <string>

#include "base/csv_writer.h"
#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sheets/sheet_edits.h"
#include "sheets/xlsx_writer.h"
#include "store/sheet_origins.h"

namespace ukebako::admin {
namespace {

[[noreturn]] void fail_sheet_export() {
  throw std::runtime_error("The export's temporary file failed: " + system_message(errno));
}

Message known_sheets(store::Connection& db, const config::User* reader) {
  std::vector<std::string> known;
  for (const store::StoredSheet& sheet : store::list_sheets(db)) {
    if (reader != nullptr && !reader->sees_book(sheet.book)) continue;
    if (known.size() < 20)
      known.push_back(in_quotes(sheet.book) + ' ' + in_quotes(sheet.info.name));
  }
  if (known.empty()) {
    return Message("sheet.none_yet", "A sheet appears with its first import or event.");
  }
  return Message("sheet.known", "Books and sheets: {sheets}.", join(known, ", "));
}

Message missing_sheet(std::string_view book, std::string_view name) {
  return Message("sheet.missing", "The book {book} has no sheet {sheet}.", in_quotes(book),
                 in_quotes(name));
}

Result<> write_xlsx_sheet(store::Connection& db, const SheetInfo& sheet, XlsxWriter& xlsx) {
  if (sheet.last_row > kMaxXlsxRows || sheet.last_column > kMaxXlsxColumns) {
    return Error{Message("sheet.too_large_for_xlsx",
                         "The sheet {name} is too large for Excel, which takes {rows} rows and "
                         "{columns} columns. Export it as CSV.",
                         in_quotes(sheet.name), kMaxXlsxRows, kMaxXlsxColumns)};
  }
  xlsx.start_sheet(sheet.name);
  store::visit_stored_rows(db, sheet.id, 1, sheet.last_row, store::RowOrder::ascending,
                           [&](const StoredRow& row) {
                             xlsx.write_row(row.number, unpack(row.json));
                             return true;
                           });
  return Done{};
}

}  // namespace

Result<store::StoredSheet> require_sheet(store::Connection& db, std::string_view book,
                                         std::string_view name, const config::User* reader) {
  if (auto sheet = store::find_sheet(db, book, name)) return *std::move(sheet);
  return Error{missing_sheet(book, name).then(known_sheets(db, reader))};
}

Result<std::vector<store::StoredSheet>> require_book(store::Connection& db, std::string_view book,
                                                     const config::User* reader) {
  if (auto sheets = store::list_sheets_of(db, book); !sheets.empty()) return sheets;
  return Error{Message("sheet.book_missing", "There is no book {book}.", in_quotes(book))
                   .then(known_sheets(db, reader))};
}

SheetExport::SheetExport() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) fail_sheet_export();
  file_.reset(file, std::fclose);
}

Result<SheetExport> SheetExport::of(store::Readers& readers,
                                    const std::vector<store::StoredSheet>& sheets,
                                    SheetFormat format, const TimeZone& zone) {
  SheetExport made;
  std::optional<XlsxWriter> xlsx;
  // The library wants a path, and the temporary file has no other.
  if (format == SheetFormat::xlsx)
    xlsx.emplace(fmt::format("/proc/self/fd/{}", fileno(made.file_.get())), zone);

  const auto copy = [&](store::Connection& db) -> Result<> {
    for (const store::StoredSheet& named : sheets) {
      // A large change since it was named has given it another id.
      const auto sheet = store::find_sheet(db, named.book, named.info.name);
      if (!sheet) return Error{missing_sheet(named.book, named.info.name)};
      made.contents_.push_back({*sheet, store::newest_row_id(db, sheet->info.id)});
      if (!xlsx) {
        made.write_csv(db, sheet->info, zone);
      } else if (const Result<> written = write_xlsx_sheet(db, sheet->info, *xlsx); !written) {
        return written.error();
      }
    }
    return Done{};
  };
  if (const Result<> copied = readers.read(copy, 5min); !copied) return copied.error();
  if (xlsx) xlsx->finish();
  return made;
}

void SheetExport::write_csv(store::Connection& db, const SheetInfo& sheet,
                            const TimeZone& zone) const {
  const std::vector<std::string> blank(sheet.last_column);
  write(kCsvStart);
  RowNumber written = 0;
  store::visit_stored_rows(db, sheet.id, 1, sheet.last_row, store::RowOrder::ascending,
                           [&](const StoredRow& row) {
                             while (++written < row.number) write(csv_record(blank));
                             std::vector<std::string> texts = display_row(unpack(row.json), zone);
                             texts.resize(blank.size());
                             write(csv_record(texts));
                             return true;
                           });
  if (std::fflush(file_.get()) != 0) fail_sheet_export();
}

void SheetExport::write(std::string_view bytes) const {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_sheet_export();
}

bool SheetExport::send(FunctionRef<bool(std::string_view)> take) const {
  std::rewind(file_.get());
  std::string piece(64 * kKiB, '\0');
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file_.get())) {
    if (!take({piece.data(), size})) return false;
  }
  if (std::ferror(file_.get()) != 0) fail_sheet_export();
  return true;
}

}  // namespace ukebako::admin
