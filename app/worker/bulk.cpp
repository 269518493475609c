#include "worker/bulk.h"

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/message.h"
#include "base/text.h"
#include "store/bulk_jobs.h"
#include "store/remains.h"
#include "store/sheet_origins.h"
#include "worker/actions.h"
#include "worker/eligibility.h"

namespace ukebako::worker {
namespace {

constexpr std::size_t kBulkBatch = 100;
constexpr std::size_t kMaxRunningBulkJobs = 8;

// Deliveries open in their order of arrival. They close from the other end, or else the next in
// each lane would start before its own turn to be closed.
bool goes_from_newest(ActionKind kind) {
  return kind == ActionKind::cancel || kind == ActionKind::remove;
}

ActionError not_stored(const Error& error) {
  return {ActionError::Kind::unavailable, error.message};
}

std::string query_to_store(const BulkRequest& request, std::string_view selection) {
  if (request.action.kind != ActionKind::erase) return request.query;
  return to_hex(hmac(Hash::sha256, selection, request.query));
}

// The job, if the request may start it or has started it.
Result<BulkJob, ActionError> check_selection(store::Connection& db, const BulkRequest& request,
                                             std::string_view selection) {
  const std::optional<BulkJob> job = store::find_bulk_job(db, selection);
  if (!job) {
    return ActionError{ActionError::Kind::not_found,
                       Message("bulk.unknown_selection",
                               "This selection is unknown, or too old. Count the events again.")};
  }
  const bool is_same_query = job->query == query_to_store(request, selection) ||
                             (job->query == kErasedQuery && job->state != BulkState::selected);
  if (job->action.kind != request.action.kind || !is_same_query ||
      job->action.destination != request.action.destination) {
    return ActionError{
        ActionError::Kind::not_applicable,
        Message("bulk.other_selection",
                "This selection was made for another action, query or destination.")};
  }
  if (job->state != BulkState::selected) return *job;
  if (store::running_bulk_jobs(db).size() >= kMaxRunningBulkJobs) {
    return ActionError{ActionError::Kind::unavailable,
                       Message("bulk.too_many",
                               "{n} bulk actions are under way. Stop one, or wait until one ends.",
                               kMaxRunningBulkJobs)};
  }
  return *job;
}

Result<BulkJob, ActionError> confirm_selection(store::Connection& db, const BulkRequest& request,
                                               std::string_view selection, Time now) {
  Result<BulkJob, ActionError> job = check_selection(db, request, selection);
  if (!job || job->state != BulkState::selected) return job;
  store::start_bulk_job(db, job->id, request, now);
  return store::load_bulk_job(db, job->id).value();
}

void count_added_rows(store::Connection& db, EventNumber event, BulkJob& job) {
  for (const store::AddedRows& added : store::rows_added_by(db, event)) {
    job.rows += added.count;
    job.rows_by_sheet[{added.book, added.sheet}] += added.count;
  }
}

void count_result(BulkJob& job, EventNumber event, const ActionResult& result) {
  if (!result) {
    ++job.skips[result.error().reason];
    job.message = result.error().message;
  } else if (result->skipped) {
    ++job.skips[*result->skipped];
    job.message = Message("bulk.event", "Event {event}: {result}", event, result->sentence);
  } else {
    ++job.changed;
  }
  if (job.changed + job.skipped() == job.count) job.state = BulkState::done;
}

}  // namespace

Result<BulkJob, ActionError> BulkJobs::select(const BulkRequest& request, EventNumber up_to,
                                              const EventPages& pages) {
  const Action& action = request.action;
  if (auto error = check_action(context_, action)) return *std::move(error);
  BulkJob job{.selection = to_hex(random_bytes(16)), .action = action, .up_to = up_to};
  job.query = query_to_store(request, job.selection);
  store::SelectedEvents events;
  while (const auto page = pages()) {
    job.matched += std::ssize(*page);
    context_.store.read([&](store::Connection& db) {
      for (const EventNumber event : *page) {
        const auto subject = check_eligible(db, action, event);
        if (!subject) continue;
        const std::optional<SpecialKind> kind = special_kind(action, *subject);
        if (kind) ++job.kinds[*kind];
        if (kind && request.leave_out.contains(*kind)) continue;
        events.insert(event, kind);
        ++job.count;
        if (action.kind == ActionKind::erase) count_added_rows(db, event, job);
      }
    });
  }
  const auto id = context_.store.write(
      [&](store::Connection& db) { return store::add_bulk_job(db, job, events); });
  if (!id) return not_stored(id.error());
  job.id = *id;
  return job;
}

Result<BulkJob, ActionError> BulkJobs::start(const BulkRequest& request,
                                             std::string_view selection) {
  if (request.action.kind == ActionKind::erase) {
    auto found = context_.store.read(
        [&](store::Connection& db) { return check_selection(db, request, selection); });
    if (!found || found->state != BulkState::selected) return found;
    try {
      store::prepare_erasure(context_.store, found->id, request.words);
    } catch (const std::exception& error) {
      return not_stored({error.what()});
    }
  }
  auto job = context_.store.write([&](store::Connection& db) {
    return confirm_selection(db, request, selection, context_.clock.now());
  });
  if (!job) return not_stored(job.error());
  return *std::move(job);
}

Result<BulkJob, ActionError> BulkJobs::find(std::int64_t id) const {
  auto job =
      context_.store.read([&](store::Connection& db) { return store::load_bulk_job(db, id); });
  if (!job) {
    return ActionError{ActionError::Kind::not_found,
                       Message("bulk.no_job", "There is no such job, or it is too old.")};
  }
  return *std::move(job);
}

// It waits for the batch that is under way, so the report is final. But an erasure runs on until
// it has finished with the events that it has deleted, which no query could find again.
Result<BulkJob, ActionError> BulkJobs::stop(std::int64_t id, const AlsoWrite& also) {
  const MutexLock lock(working_);
  Result<BulkJob, ActionError> job = find(id);
  if (!job || job->state != BulkState::running) return job;
  const bool is_erasure = job->action.kind == ActionKind::erase;
  if (!is_erasure) job->state = BulkState::stopped;
  const Result<> saved = context_.store.write([&](store::Connection& db) {
    if (is_erasure) {
      store::drop_next_bulk_events(db, id);
    } else {
      store::save_bulk_progress(db, *job, std::nullopt);
    }
    if (also) also(db);
  });
  if (!saved) return not_stored(saved.error());
  return job;
}

bool BulkJobs::run_once() {
  const MutexLock lock(working_);
  std::vector<BulkJob> jobs = context_.store.read(store::running_bulk_jobs);
  // Those are the Eraser's.
  std::erase_if(jobs, [](const BulkJob& job) { return job.action.kind == ActionKind::erase; });
  if (jobs.empty()) return false;
  work_on(std::move(jobs.front()));
  return true;
}

void BulkJobs::work_on(BulkJob job) {
  const std::vector<EventNumber> events = context_.store.read([&](store::Connection& db) {
    return store::next_bulk_events(db, job.id, goes_from_newest(job.action.kind), kBulkBatch);
  });
  BulkJob after = job;
  const auto record = [&](store::Connection& db, std::span<const ActionResult> results) {
    after = job;  // the writer may run this again
    for (std::size_t i = 0; i < results.size(); ++i) count_result(after, events[i], results[i]);
    store::save_bulk_progress(db, after, events.at(results.size() - 1));
  };
  const auto results = run_action(context_, dispatcher_, job.action, events, record);
  if (!results) {
    // If the disk takes not even this, the job is still running, and tries again later.
    job.state = BulkState::failed;
    job.message = results.error().message;
    context_.store.write_or_throw(
        [&](store::Connection& db) { store::save_bulk_progress(db, job, std::nullopt); });
    log::error("A bulk {} failed after {}: {}", name_of(job.action.kind),
               counted(job.changed, "event"), job.message);
  } else if (after.state == BulkState::done) {
    log::info("A bulk {} acted on {}.", name_of(job.action.kind), counted(after.changed, "event"));
  }
}

}  // namespace ukebako::worker
