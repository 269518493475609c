#include "worker/bulk.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "worker/actions.h"
#include "worker/eligibility.h"

namespace ukebako::worker {
namespace {

constexpr std::size_t kBulkBatch = 100;
constexpr int kMaxRunningBulkJobs = 8;
constexpr std::size_t kBulkJobsKept = 20;

// Deliveries open in their order of arrival. They close from the other end, or else the next in
// each lane would start before its own turn to be closed.
bool goes_from_newest(ActionKind kind) {
  return kind == ActionKind::cancel || kind == ActionKind::remove;
}

}  // namespace

void BulkJobs::EventSet::erase(EventNumber event) {
  if (blocks_.at(event / kBlock).reset(event % kBlock).none()) blocks_.erase(event / kBlock);
}

std::vector<EventNumber> BulkJobs::EventSet::batch(bool from_newest) const {
  const auto& [block, bits] = from_newest ? *blocks_.rbegin() : *blocks_.begin();
  std::vector<EventNumber> events;
  for (EventNumber i = 0; i < kBlock && events.size() < kBulkBatch; ++i) {
    const EventNumber bit = from_newest ? kBlock - 1 - i : i;
    if (bits[bit]) events.push_back(block * kBlock + bit);
  }
  return events;
}

Result<BulkJobs::Job, Refusal> BulkJobs::select(const Action& action, const EventPages& pages) {
  if (auto refusal = check_action(context_, action)) return *std::move(refusal);
  Job job{{.action = action, .started_at = context_.clock.now()}};
  while (const auto page = pages()) {
    job.report.matched += std::ssize(*page);
    context_.store.read([&](store::Connection& db) {
      for (const EventNumber event : *page) {
        if (!check_eligible(db, action, event)) continue;
        job.remaining.insert(event);
        ++job.report.count;
      }
    });
  }
  return job;
}

Result<BulkCount, Refusal> BulkJobs::count(const Action& action, const EventPages& pages) {
  const auto job = select(action, pages);
  if (!job) return job.error();
  return BulkCount{job->report.matched, job->report.count};
}

Result<BulkJob, Refusal> BulkJobs::start(const Action& action, std::string query,
                                         const EventPages& pages) {
  auto job = select(action, pages);
  if (!job) return job.error();
  job->report.query = std::move(query);
  if (job->remaining.empty()) job->report.state = BulkState::finished;

  const std::scoped_lock lock(working_, mutex_);
  const auto is_running = [](const Job& other) { return other.report.state == BulkState::running; };
  if (std::count_if(jobs_.begin(), jobs_.end(), is_running) >= kMaxRunningBulkJobs) {
    return Refusal{Refusal::Kind::unavailable,
                   fmt::format("{} bulk actions are under way. Stop one, or wait until one ends.",
                               kMaxRunningBulkJobs)};
  }
  if (jobs_.size() >= kBulkJobsKept) {
    jobs_.erase(std::find_if_not(jobs_.begin(), jobs_.end(), is_running));
  }
  job->report.id = ++last_id_;
  return jobs_.emplace_back(*std::move(job)).report;
}

std::vector<BulkJob> BulkJobs::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<BulkJob> reports(jobs_.size());
  std::transform(jobs_.rbegin(), jobs_.rend(), reports.begin(),
                 [](const Job& job) { return job.report; });
  return reports;
}

// It waits for the batch that is under way, so the report is final.
std::optional<BulkJob> BulkJobs::stop(std::int64_t id) {
  const std::scoped_lock lock(working_, mutex_);
  for (Job& job : jobs_) {
    if (job.report.id != id) continue;
    if (job.report.state == BulkState::running) job.report.state = BulkState::stopped;
    job.remaining = {};
    return job.report;
  }
  return std::nullopt;
}

// The list and the reports change only under both locks, so either is enough to read them.
bool BulkJobs::run_once() {
  const std::lock_guard lock(working_);
  for (Job& job : jobs_) {
    if (job.report.state != BulkState::running) continue;
    work_on(job);
    return true;
  }
  return false;
}

void BulkJobs::work_on(Job& job) {
  BulkJob& report = job.report;
  const std::vector<EventNumber> events = job.remaining.batch(goes_from_newest(report.action.kind));
  const auto results = perform(context_, outlets_, report.action, events);

  const std::lock_guard lock(mutex_);
  if (!results) {
    report.state = BulkState::failed;
    report.message = results.error().message;
    job.remaining = {};
    return;
  }
  for (std::size_t i = 0; i < results->size(); ++i) {
    const ActionResult& result = (*results)[i];
    job.remaining.erase(events[i]);
    if (result && !result->is_skipped) {
      ++report.done;
      continue;
    }
    ++report.refused;
    report.message =
        result ? fmt::format("Event {}: {}", events[i], result->sentence) : result.error().message;
  }
  if (!job.remaining.empty()) return;
  report.state = BulkState::finished;
  log::info("A bulk {} acted on {}.", name_of(report.action.kind), counted(report.done, "event"));
}

}  // namespace ukebako::worker
