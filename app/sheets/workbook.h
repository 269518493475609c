// Books of sheets and the values that scripts keep: how a run reads them, and the changes that it
// hands back. Workbooks is safe from any thread; the rest are plain values.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/result.h"
#include "base/units.h"
#include "model/trigger.h"
#include "sheets/cell.h"

namespace ukebako {

using SheetId = std::int64_t;
using RowNumber = std::int64_t;  // from 1

constexpr RowNumber kMaxRows = 10'000'000;
constexpr std::int64_t kMaxColumns = 18'278;     // ZZZ
constexpr std::size_t kMaxChanges = 128 * kMiB;  // in memory, for one run or import

// Whether a text can name a book or a sheet.
Result<> check_sheet_name(std::string_view name);

// What a sheet keeps beside its cells. It outlasts an import.
struct SheetLayout {
  std::optional<RowNumber> frozen_rows;  // no value: nobody has said
  std::string number_formats;            // JSON that only scripts read; may be empty

  bool operator==(const SheetLayout&) const = default;
};

struct SheetInfo {
  SheetId id = 0;  // 0 until the sheet is stored
  std::string name;
  RowNumber last_row = 0;
  std::int64_t last_column = 0;
  SheetLayout layout;
};

// A row with content, as a read finds it.
struct StoredRow {
  RowNumber number;
  std::string_view json;  // lasts for the visit
  RowIdentity identity;
};

// `count` stored rows that start at `from`, and that start at `to` after a change.
struct RowRun {
  RowNumber from;
  RowNumber to;
  std::int64_t count;
};

struct SheetChanges {
  std::string book;
  SheetInfo info;  // as it is afterwards
  std::int64_t position = 0;
  std::optional<std::vector<RowRun>> kept;  // in order, and other rows go; no value: nothing moves
  std::map<RowNumber, PackedRow> rows;      // written after the move; a width of 0 empties the row
  std::optional<SheetId> staged;            // a hidden sheet that has the resulting rows already
  bool keeps_previous = false;              // the sheet as it was can be restored afterwards
};

struct ScriptValue {
  std::string text;
  std::optional<Time> expires_at;
};

struct ScriptKey {
  std::string scope;
  std::string key;
  bool operator<(const ScriptKey& other) const {
    return std::tie(scope, key) < std::tie(other.scope, other.key);
  }
};

// Keeps everyone else off some books for as long as it lives.
using BookLock = std::shared_ptr<const void>;

struct WorkbookChanges {
  BookLock hold;
  std::vector<SheetId> removed_sheets;
  std::vector<SheetChanges> sheets;

  std::string destination;                                 // whose values and triggers these are
  std::map<ScriptKey, std::optional<ScriptValue>> values;  // no value: remove it
  Time at;                                                 // values that expired by then go too
  std::optional<std::int64_t> staged_values;               // a hidden set that has them already

  std::vector<Trigger> added_triggers;
  std::set<std::string> removed_triggers;  // by id
};

// Whoever changes a book holds it from the first read until the commit, so what they read stays
// true. A destination's values and triggers are guarded by the hold on its book. Reads throw on an
// error.
class Workbooks {
 public:
  using RowVisitor = FunctionRef<void(RowNumber, std::string_view json)>;

  virtual ~Workbooks() = default;

  // Takes all of the books at once, in order of asking. Null if `patience` or a stop comes first.
  BookLock hold(std::vector<std::string> books, Duration patience, const std::stop_token& stop);

  virtual std::vector<SheetInfo> sheets(std::string_view book) = 0;  // in the order of their tabs

  // Visits the rows with content from `first` to `last`, in order.
  virtual void read_rows(SheetId sheet, RowNumber first, RowNumber last,
                         FunctionRef<void(const StoredRow&)> visit) = 0;

  // Values that have expired may still be among these.
  virtual std::optional<ScriptValue> value(std::string_view destination, const ScriptKey& key) = 0;
  virtual std::map<std::string, ScriptValue> values(std::string_view destination,
                                                    std::string_view scope) = 0;

  virtual std::vector<Trigger> triggers(std::string_view destination) = 0;

 private:
  Mutex mutex_;
  std::condition_variable_any released_;
  std::list<std::vector<std::string>> claims_
      ABSL_GUARDED_BY(mutex_);  // held or awaited, oldest first
};

}  // namespace ukebako
