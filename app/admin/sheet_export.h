// A sheet as a CSV file, for the API and the command. For one thread at a time.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "base/calendar.h"
#include "base/function_ref.h"
#include "base/result.h"
#include "store/readers.h"
#include "store/sheets.h"

namespace ukebako::admin {

// The error says which sheets there are.
Result<store::StoredSheet> require_sheet(store::Connection& db, std::string_view book,
                                         std::string_view name);

// The sheet is copied to a temporary file in one read, so the copy is of one moment, needs little
// memory, and keeps no read open while a slow client takes it.
class SheetExport {
 public:
  static Result<SheetExport> of(store::Readers& readers, std::string_view book,
                                std::string_view name, const TimeZone& zone);

  // Hands over the file piece by piece, until `take` returns false.
  void send(FunctionRef<bool(std::string_view)> take) const;

 private:
  SheetExport();
  void write(std::string_view bytes) const;

  std::shared_ptr<std::FILE> file_;
};

}  // namespace ukebako::admin
