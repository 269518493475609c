#include "admin/sheet_export.h"

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/csv_writer.h"
#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::admin {
namespace {

[[noreturn]] void fail_sheet_export() {
  throw std::runtime_error("The export's temporary file failed: " + system_message(errno));
}

}  // namespace

Result<store::StoredSheet> require_sheet(store::Connection& db, std::string_view book,
                                         std::string_view name) {
  if (auto sheet = store::find_sheet(db, book, name)) return *std::move(sheet);
  std::vector<std::string> known;
  for (const store::StoredSheet& sheet : store::list_sheets(db)) {
    if (known.size() < 20)
      known.push_back(in_quotes(sheet.book) + ' ' + in_quotes(sheet.info.name));
  }
  return Error{fmt::format("The book {} has no sheet {}. {}", in_quotes(book), in_quotes(name),
                           known.empty() ? "A sheet appears with its first import or event."
                                         : "Books and sheets: " + join(known, ", ") + '.')};
}

SheetExport::SheetExport() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) fail_sheet_export();
  file_.reset(file, std::fclose);
}

Result<SheetExport> SheetExport::of(store::Readers& readers, std::string_view book,
                                    std::string_view name, const TimeZone& zone) {
  const auto copy = [&](store::Connection& db) -> Result<SheetExport> {
    const Result<store::StoredSheet> sheet = require_sheet(db, book, name);
    if (!sheet) return sheet.error();
    const std::vector<std::string> blank(sheet->info.last_column);
    SheetExport made;
    made.write(kCsvStart);
    RowNumber written = 0;
    store::visit_sheet_rows(db, sheet->info.id, 1, sheet->info.last_row, store::RowOrder::ascending,
                            [&](RowNumber number, std::string_view json) {
                              while (++written < number) made.write(csv_record(blank));
                              std::vector<std::string> texts;
                              for (const Cell& cell : unpack(json))
                                texts.push_back(display(cell, zone));
                              texts.resize(blank.size());
                              made.write(csv_record(texts));
                              return true;
                            });
    if (std::fflush(made.file_.get()) != 0) fail_sheet_export();
    return made;
  };
  return readers.read(copy, 5min);
}

void SheetExport::write(std::string_view bytes) const {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_sheet_export();
}

void SheetExport::send(FunctionRef<bool(std::string_view)> take) const {
  std::rewind(file_.get());
  std::string piece(64 * kKiB, '\0');
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file_.get())) {
    if (!take({piece.data(), size})) return;
  }
  if (std::ferror(file_.get()) != 0) fail_sheet_export();
}

}  // namespace ukebako::admin
