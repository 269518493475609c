// Sheets as a file, for the API and the command. For one thread at a time.
#pragma once

#include <array>
#include <cstdio>
#include <memory>
#include <string_view>
#include <vector>

#include "base/calendar.h"
#include "base/enum_names.h"
#include "base/function_ref.h"
#include "base/result.h"
#include "config/config.h"
#include "store/readers.h"
#include "store/sheets.h"

namespace ukebako::admin {

// The errors say which sheets there are: all, or those that `reader` may see.
Result<store::StoredSheet> require_sheet(store::Connection& db, std::string_view book,
                                         std::string_view name,
                                         const config::User* reader = nullptr);
Result<std::vector<store::StoredSheet>> require_book(store::Connection& db, std::string_view book,
                                                     const config::User* reader = nullptr);

enum class SheetFormat { csv, xlsx };
constexpr auto names_of(SheetFormat /*tag*/) {
  return std::to_array<std::string_view>({"csv", "xlsx"});
}

// The sheets are copied to a temporary file in one read, so the copy is of one moment, needs little
// memory, and keeps no read open while a slow client takes it.
class SheetExport {
 public:
  struct Content {
    store::StoredSheet sheet;
    RowId newest;
  };

  // A CSV file holds one sheet.
  static Result<SheetExport> of(store::Readers& readers,
                                const std::vector<store::StoredSheet>& sheets, SheetFormat format,
                                const TimeZone& zone);

  const std::vector<Content>& contents() const { return contents_; }

  // Hands over the file piece by piece, until `take` returns false. Whether it took all.
  bool send(FunctionRef<bool(std::string_view)> take) const;

 private:
  SheetExport();
  void write_csv(store::Connection& db, const SheetInfo& sheet, const TimeZone& zone) const;
  void write(std::string_view bytes) const;

  std::shared_ptr<std::FILE> file_;
  std::vector<Content> contents_;
};

}  // namespace ukebako::admin
