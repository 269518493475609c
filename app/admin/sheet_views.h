// A view is the ids of a sheet's rows as they were filtered and sorted at one moment. A person
// scrolls through it, so the rows keep their places while the sheet changes. Safe from any thread.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "sheets/row_filter.h"
#include "store/sheets.h"

namespace ukebako::admin {

constexpr Duration kMaxViewSearch = 20s;

struct SheetView {
  std::string id;
  std::vector<RowId> rows;               // without the heading
  RowId newest = 0;                      // of all rows of the sheet
  std::optional<RowNumber> searched_to;  // if time ran out
  std::string book;
};

struct ViewOrder {
  std::optional<std::size_t> column;  // from 0; no value: by row number
  store::RowOrder direction;
};

SheetView make_sheet_view(store::Connection& db, const SheetInfo& sheet, const RowFilter& filter,
                          const ViewOrder& order, const Clock& clock);

// Keeps the views that were used last, in bounded memory.
class SheetViews {
 public:
  std::shared_ptr<const SheetView> find(std::string_view id);  // null if it is not kept
  std::shared_ptr<const SheetView> keep(SheetView view);

 private:
  Mutex mutex_;
  std::list<std::shared_ptr<const SheetView>> views_ ABSL_GUARDED_BY(mutex_);  // last used first
};

}  // namespace ukebako::admin
