#include "worker/eraser.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/log.h"
#include "base/message.h"
#include "base/text.h"
#include "sheets/sheet_draft.h"
#include "store/bulk_jobs.h"
#include "store/event_states.h"
#include "store/sheet_origins.h"
#include "store/sheets.h"
#include "store/staging.h"
#include "worker/actions.h"

namespace ukebako::worker {
namespace {

constexpr std::size_t kEventsErasedAtOnce = 100;
constexpr std::size_t kEventsLookedUpAtOnce = 1000;
constexpr Duration kPatienceForBook = 1h;
constexpr Duration kPatienceForReaders = 5s;

struct ErasedEvents {
  std::int64_t count = 0;
  std::map<std::string, std::vector<EventNumber>> with_rows;  // by book
};

// Those of a job's events that are gone, and so can add no more rows.
ErasedEvents find_erased_events(store::Store& store, std::int64_t job) {
  ErasedEvents erased;
  EventNumber reached = 0;
  const auto read_some = [&](store::Connection& db) {
    const auto events = store::bulk_events_after(db, job, reached, kEventsLookedUpAtOnce);
    for (const EventNumber event : events) {
      reached = event;
      if (store::load_event_state(db, event)) continue;
      ++erased.count;
      for (const store::AddedRows& rows : store::rows_added_by(db, event)) {
        std::vector<EventNumber>& of_book = erased.with_rows[rows.book];
        if (of_book.empty() || of_book.back() != event) of_book.push_back(event);
      }
    }
    return !events.empty();
  };
  while (store.read(read_some)) {
  }
  return erased;
}

}  // namespace

Eraser::Step Eraser::run_once() {
  std::vector<BulkJob> jobs = context_.store.read(store::running_bulk_jobs);
  std::erase_if(jobs, [](const BulkJob& job) { return job.action.kind != ActionKind::erase; });
  const auto unready = std::find_if(jobs.begin(), jobs.end(), [&](const BulkJob& job) {
    return !awaiting_wipe_.contains(job.id);
  });
  if (unready == jobs.end()) return jobs.empty() ? Step::idle : wipe(jobs);

  wiper_.reset();
  if (dispatcher_.is_renaming()) return Step::waiting;  // some rows are still under the old name
  const std::vector<EventNumber> events = context_.store.read([&](store::Connection& db) {
    return store::next_bulk_events(db, unready->id, /*from_newest=*/true, kEventsErasedAtOnce);
  });
  return events.empty() ? remove_rows(*unready) : remove_events(*unready, events);
}

// The action interrupts an event's attempts, and refuses it until they have ended.
Eraser::Step Eraser::remove_events(const BulkJob& job, const std::vector<EventNumber>& events) {
  const auto count_gone = [](std::span<const ActionResult> results) {
    const auto is_left = [](const ActionResult& result) {
      return !result && result.error().reason != SkipReason::deleted;
    };
    return std::find_if(results.begin(), results.end(), is_left) - results.begin();
  };
  const auto record = [&](store::Connection& db, std::span<const ActionResult> results) {
    const auto gone = count_gone(results);
    if (gone == 0) return;
    BulkJob after = job;
    after.changed += gone;
    store::save_bulk_progress(db, after, events.at(gone - 1));
  };
  const auto results = run_action(context_, dispatcher_, job.action, events, record);
  if (!results) throw std::runtime_error(results.error().message);
  return count_gone(*results) > 0 ? Step::worked : Step::waiting;
}

Eraser::Step Eraser::remove_rows(BulkJob job) {
  const ErasedEvents erased = find_erased_events(context_.store, job.id);
  for (const auto& [book, events] : erased.with_rows) {
    if (!remove_rows_of_book(job.id, book, events)) return Step::waiting;
  }
  // A book may have got a new name meanwhile, so this ends only when it finds no row.
  if (!erased.with_rows.empty()) return Step::worked;

  store::sweep_workbooks(context_.store, stop_.get_token());
  if (stop_.stop_requested()) return Step::waiting;
  job.changed = erased.count;
  context_.store.write_or_throw([&](store::Connection& db) {
    store::save_bulk_progress(db, job, std::nullopt);
    store::forget_bulk_queries(db);
  });
  awaiting_wipe_.insert(job.id);
  return Step::worked;
}

bool Eraser::remove_rows_of_book(std::int64_t job, const std::string& book,
                                 const std::vector<EventNumber>& events) {
  const auto changes = std::make_shared<WorkbookChanges>();
  changes->hold = workbooks_.hold({book}, kPatienceForBook, stop_.get_token());
  if (!changes->hold) return false;

  std::size_t size = 0;
  BookDraft draft(workbooks_, book, size);
  std::int64_t removed = 0;
  std::map<SheetId, std::set<RowNumber, std::greater<>>> from_the_end;
  for (const EventNumber event : events) {
    context_.store.read([&](store::Connection& db) {
      for (const auto& [sheet, number] : store::numbers_of_rows_added_by(db, event)) {
        from_the_end[sheet].insert(number);
      }
    });
  }
  for (const std::shared_ptr<SheetDraft>& sheet : draft.sheets()) {
    for (const RowNumber number : from_the_end[sheet->id()]) sheet->delete_rows(number, 1);
    removed += std::ssize(from_the_end[sheet->id()]);
  }
  draft.finish(*changes);

  const auto staged = store::stage_workbook_changes(context_.store, changes);
  if (!staged) throw std::runtime_error(staged.error().message);
  return context_.store.write_or_throw([&](store::Connection& db) {
    // Renaming a book does not wait for the hold.
    for (const SheetChanges& sheet : changes->sheets) {
      const auto now = store::find_sheet(db, book, sheet.info.name);
      if (!now || now->info.id != sheet.info.id) return false;
    }
    store::apply_workbook_changes(db, **staged);
    store::count_erased_rows(db, job, removed);
    return true;
  });
}

Eraser::Step Eraser::wipe(const std::vector<BulkJob>& jobs) {
  using Progress = store::Wiper::Progress;
  Progress progress = Progress::going;
  try {
    if (!wiper_) {
      wiper_.emplace(context_.store);
      wiped_at_ = context_.clock.steady();
    }
    progress = wiper_->step();
  } catch (const std::exception& error) {
    wiper_.reset();
    save(jobs, BulkState::failed,
         Message("erase.cannot_wipe",
                 "The events and rows are deleted, but their bytes may still be in the database's "
                 "file: {cause}.",
                 error.what()));
    return Step::worked;
  }

  if (progress == Progress::done) {
    wiper_.reset();
    save(jobs, BulkState::done, {});
  } else if (progress == Progress::going) {
    wiped_at_ = context_.clock.steady();
    save(jobs, BulkState::running, {});
  } else if (context_.clock.steady() - wiped_at_ > kPatienceForReaders) {
    save(jobs, BulkState::running,
         Message("erase.blocked",
                 "The events and rows are deleted, but their bytes are still in the database's "
                 "files. The WAL cannot be emptied while a backup or another program reads the "
                 "database, or while the disk is full."));
  }
  return progress == Progress::blocked ? Step::waiting : Step::worked;
}

void Eraser::save(const std::vector<BulkJob>& jobs, BulkState state, const Message& message) {
  for (BulkJob job : jobs) {
    if (state == job.state && message == job.message) continue;
    job.state = state == BulkState::done && job.changed < job.count ? BulkState::stopped : state;
    job.message = message;
    context_.store.write_or_throw(
        [&](store::Connection& db) { store::save_bulk_progress(db, job, std::nullopt); });
    if (state != BulkState::running) awaiting_wipe_.erase(job.id);
    if (!message.empty()) log::warning("Erasure {}: {}", job.id, message);
    if (state != BulkState::done) continue;
    log::info("Erased {} and {}.", counted(job.changed, "event"), counted(job.rows, "row"));
  }
}

}  // namespace ukebako::worker
