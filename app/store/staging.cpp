#include "store/staging.h"

#include <algorithm>
#include <functional>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "store/script_values.h"
#include "store/sheets.h"
#include "store/steps.h"

namespace ukebako::store {
namespace {

// The parts of some changes that do not fit in the job that applies them.
struct LargeParts {
  std::set<const SheetChanges*> sheets;
  bool values = false;
};

// A row cannot be split, so staging the largest would shorten no job.
std::size_t size_of_largest_row(const WorkbookChanges& changes) {
  std::size_t largest = 0;
  for (const SheetChanges& sheet : changes.sheets) {
    for (const auto& entry : sheet.rows) largest = std::max(largest, entry.second.json.size());
  }
  return largest;
}

LargeParts find_large_parts(Connection& db, const WorkbookChanges& changes) {
  LargeParts large;
  std::size_t room = kStepCost + size_of_largest_row(changes);
  for (const SheetChanges& sheet : changes.sheets) {
    const bool needs_copy = sheet.keeps_previous && sheet.info.id != 0;
    if (const std::size_t cost = cost_in_place(db, sheet, room); cost <= room && !needs_copy) {
      room -= cost;
    } else {
      large.sheets.insert(&sheet);
    }
  }
  large.values = cost_of_values_in_place(db, changes, room) > room;
  return large;
}

// Gathers writes, and runs them a step's worth to a job. Throws on an error.
class Stager {
 public:
  explicit Stager(Store& store) : store_(store) {}

  SheetId stage_sheet(const SheetChanges& changes, std::optional<EventNumber> event) {
    const SheetId staged = add_pinned(add_hidden_sheet);
    for (const RowRun& run : changes.kept.value_or(std::vector<RowRun>{{1, 1, kMaxRows}})) {
      copy_rows(changes.info.id, staged, run);
    }
    for (const auto& row : changes.rows) {
      add(cost_of_row(row.second.json.size()), [staged, &row, event](Connection& db) {
        write_sheet_row(db, staged, row.first, row.second, event);
      });
    }
    return staged;
  }

  ValueSetId stage_values(const WorkbookChanges& changes) {
    const ValueSetId staged = add_pinned(add_value_set);
    for (const auto& entry : changes.values) {
      add(cost_of_value(entry.first, entry.second),
          [staged, &entry](Connection& db) { stage_value(db, staged, entry.first, entry.second); });
    }
    return staged;
  }

  // What was staged stays for as long as the result lives.
  std::vector<Pin> finish() {
    flush();
    return std::move(pins_);
  }

 private:
  std::int64_t add_pinned(std::int64_t (*add_hidden)(Connection&, std::string_view)) {
    const std::string& pin = *pins_.emplace_back(store_.pins().add());
    return store_.write_or_throw([&](Connection& db) { return add_hidden(db, pin); });
  }

  // The book is held, so the rows stay as they are between the reads and the jobs.
  void copy_rows(SheetId from, SheetId to, RowRun rest) {
    while (rest.count > 0) {
      const RowSpan span = store_.read([&](Connection& db) {
        return measure_sheet_rows(db, from, rest.from, rest.from + rest.count - 1, kStepCost);
      });
      const RowRun part{rest.from, rest.to, span.last - rest.from + 1};
      add(span.cost, [from, to, part](Connection& db) { copy_sheet_rows(db, from, to, part); });
      rest = {rest.from + part.count, rest.to + part.count, rest.count - part.count};
    }
  }

  void add(std::size_t cost, std::function<void(Connection&)> write) {
    if (cost_ + cost > kStepCost) flush();
    writes_.push_back(std::move(write));
    cost_ += cost;
  }

  void flush() {
    if (writes_.empty()) return;
    const auto run_all = [this](Connection& db) {
      for (const auto& write : writes_) write(db);
    };
    store_.write_or_throw(run_all, cost_);
    writes_.clear();
    cost_ = 0;
  }

  Store& store_;
  std::vector<Pin> pins_;
  std::vector<std::function<void(Connection&)>> writes_;
  std::size_t cost_ = 0;
};

}  // namespace

Result<std::shared_ptr<const WorkbookChanges>> stage_workbook_changes(
    Store& store, const std::shared_ptr<const WorkbookChanges>& changes,
    std::optional<EventNumber> event) try {
  const LargeParts large =
      store.read([&](Connection& db) { return find_large_parts(db, *changes); });
  if (large.sheets.empty() && !large.values) return changes;

  // Or large changes in a row could leave hidden sheets faster than they are deleted.
  sweep_workbooks(store);

  Stager stager(store);
  WorkbookChanges rest{.removed_sheets = changes->removed_sheets,
                       .destination = changes->destination,
                       .at = changes->at,
                       .added_triggers = changes->added_triggers,
                       .removed_triggers = changes->removed_triggers};
  for (const SheetChanges& sheet : changes->sheets) {
    if (large.sheets.contains(&sheet)) {
      rest.sheets.push_back({.book = sheet.book,
                             .info = sheet.info,
                             .position = sheet.position,
                             .staged = stager.stage_sheet(sheet, event),
                             .keeps_previous = sheet.keeps_previous});
    } else {
      rest.sheets.push_back(sheet);
    }
  }
  if (large.values) {
    rest.staged_values = stager.stage_values(*changes);
  } else {
    rest.values = changes->values;
    rest.staged_values = changes->staged_values;  // by an earlier try at the same changes
  }
  rest.hold =
      std::make_shared<std::pair<BookLock, std::vector<Pin>>>(changes->hold, stager.finish());
  return std::make_shared<const WorkbookChanges>(std::move(rest));
} catch (const std::exception& error) {
  return Error{error.what()};
}

void sweep_workbooks(Store& store, const std::stop_token& stop) {
  const Pins& pins = store.pins();
  // A reader is asked first, so that an idle server writes nothing. But its snapshot may be older
  // than a switch, so the job chooses for itself.
  const auto has_work = [&](Connection& db) {
    return find_sheet_to_sweep(db, pins) || find_value_set_to_sweep(db, pins);
  };
  while (!stop.stop_requested() && store.read(has_work)) {
    store.write_or_throw([&](Connection& db) {
      if (const auto set = find_value_set_to_sweep(db, pins)) {
        sweep_value_set(db, *set);
      } else if (const auto sheet = find_sheet_to_sweep(db, pins)) {
        sweep_sheet(db, *sheet);
      }
    });
  }
}

}  // namespace ukebako::store
