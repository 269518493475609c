#include "store/bulk_jobs.h"

#include <algorithm>
#include <limits>

#include "store/audit_log.h"

namespace ukebako::store {
namespace {

constexpr EventNumber kEventsInBlock = 4096;
constexpr int kBulkJobsKept = 100;  // of those that have ended, and as many that are not confirmed

template <typename... Args>
std::vector<BulkJob> select_bulk_jobs(Connection& db, std::string_view clauses,
                                      const Args&... arguments) {
  std::string sql = R"(SELECT id, selection, action, destination, forced, query, state, up_to,
                              matched, count, changed, message, message_i18n,
                              coalesce(started_by, '') FROM bulk_jobs )";
  std::vector<BulkJob> jobs;
  for (Statement rows = db.query(sql.append(clauses), arguments...); rows.next();) {
    BulkJob& job = jobs.emplace_back();
    rows.read(job.id, job.selection, job.action.kind, job.action.destination, job.action.force,
              job.query, job.state, job.up_to, job.matched, job.count, job.changed, job.message,
              job.action.by);
    for (Statement counts =
             db.query("SELECT subject, name, n FROM bulk_counts WHERE job = ?", job.id);
         counts.next();) {
      const auto subject = counts.get<std::string_view>(0);
      const auto n = counts.get<std::int64_t>(2);
      if (subject == "kind") job.kinds[counts.get<SpecialKind>(1)] = n;
      if (subject == "skip") job.skips[counts.get<SkipReason>(1)] = n;
      if (subject == "rows") job.rows = n;
    }
  }
  return jobs;
}

std::optional<BulkJob> only_bulk_job(std::vector<BulkJob> jobs) {
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.front()));
}

template <typename Counts>
void save_bulk_counts(Connection& db, std::int64_t id, std::string_view subject,
                      const Counts& counts) {
  for (const auto& [name, n] : counts) {
    db.execute(
        "INSERT INTO bulk_counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET n = excluded.n", id,
        subject, name, n);
  }
}

// Selections are counted apart, so that dry runs never push out the record of what was done.
void forget_old_bulk_jobs(Connection& db) {
  for (const bool is_selected : {true, false}) {
    db.execute(R"(DELETE FROM bulk_jobs WHERE id IN (
                    SELECT id FROM bulk_jobs WHERE state <> 'running' AND (state = 'selected') = ?
                    ORDER BY started_at DESC, id DESC LIMIT -1 OFFSET ?))",
               is_selected, kBulkJobsKept);
  }
}

std::vector<EventNumber> bulk_events_beyond(Connection& db, std::int64_t id, EventNumber reached,
                                            bool from_newest, std::size_t limit) {
  const auto precedes = [&](EventNumber a, EventNumber b) { return from_newest ? a > b : a < b; };
  Statement rows = db.query(
      from_newest
          ? "SELECT first, bits FROM bulk_events WHERE job = ? AND first < ? "
            "ORDER BY first DESC"
          : "SELECT first, bits FROM bulk_events WHERE job = ? AND first > ? ORDER BY first",
      id, from_newest ? reached : reached - kEventsInBlock);

  // A block has a row for each kind, and is read whole.
  std::vector<EventNumber> events;
  EventNumber first = 0;
  while (rows.next() && (events.size() < limit || rows.get<EventNumber>(0) == first)) {
    std::string_view bits;
    rows.read(first, bits);
    for (EventNumber bit = 0; bit < kEventsInBlock; ++bit) {
      const bool is_selected = (bits.at(bit / 8) >> bit % 8 & 1) != 0;
      if (is_selected && precedes(reached, first + bit)) events.push_back(first + bit);
    }
  }
  std::sort(events.begin(), events.end(), precedes);
  events.resize(std::min(events.size(), limit));
  return events;
}

}  // namespace

void SelectedEvents::insert(EventNumber event, std::optional<SpecialKind> kind) {
  const EventNumber bit = event % kEventsInBlock;
  Block& block = blocks[{event - bit, kind}];
  block.bits.resize(kEventsInBlock / 8);
  block.bits[bit / 8] = static_cast<char>(block.bits[bit / 8] | 1 << bit % 8);
  ++block.count;
}

std::int64_t add_bulk_job(Connection& db, const BulkJob& job, const SelectedEvents& events) {
  db.execute(R"(INSERT INTO bulk_jobs (selection, action, destination, forced, query, state, up_to,
                                       matched, count)
                VALUES (?, ?, ?, ?, ?, 'selected', ?, ?, ?))",
             job.selection, job.action.kind, job.action.destination, job.action.force, job.query,
             job.up_to, job.matched, job.count);
  const std::int64_t id = db.last_row_id();
  save_bulk_counts(db, id, "kind", job.kinds);
  for (const auto& [key, block] : events.blocks) {
    db.execute("INSERT INTO bulk_events (job, first, kind, n, bits) VALUES (?, ?, ?, ?, ?)", id,
               key.first, key.second, block.count, Blob{block.bits});
  }
  forget_old_bulk_jobs(db);
  return id;
}

void start_bulk_job(Connection& db, std::int64_t id, const BulkRequest& request, Time now) {
  for (const SpecialKind kind : request.leave_out) {
    db.execute("DELETE FROM bulk_events WHERE job = ? AND kind = ?", id, kind);
  }
  const auto count = db.value<std::int64_t>("SELECT sum(n) FROM bulk_events WHERE job = ?", id);
  const Action& action = request.action;
  const bool is_erasure = action.kind == ActionKind::erase;
  if (is_erasure) db.execute("UPDATE bulk_jobs SET query = ? WHERE id = ?", kErasedQuery, id);
  AuditEntry entry{.at = now,
                   .by = action.by,
                   .action = std::string(name_of(action.kind)),
                   .details = {{"job", std::to_string(id)}},
                   .count = 0};
  if (action.destination) entry.details["destination"] = *action.destination;
  db.execute(R"(UPDATE bulk_jobs
                SET state = ?, count = ?, forced = ?, started_at = ?, started_by = ?, audit_entry = ?
                WHERE id = ?)",
             count || is_erasure ? BulkState::running : BulkState::done, count.value_or(0),
             action.force, now, action.by, add_audit_entry(db, entry), id);
}

void save_bulk_progress(Connection& db, const BulkJob& job, std::optional<EventNumber> reached) {
  db.execute(R"(UPDATE bulk_jobs
                SET state = ?, changed = ?, message = ?, message_i18n = ?,
                    reached = iif(reached = 0, 0, coalesce(?, reached))
                WHERE id = ?)",
             job.state, job.changed, job.message, job.message.i18n(), reached, job.id);
  const auto entry =
      db.value<std::int64_t>("SELECT audit_entry FROM bulk_jobs WHERE id = ?", job.id);
  if (entry) set_audit_count(db, *entry, job.changed);
  save_bulk_counts(db, job.id, "skip", job.skips);
  if (job.state != BulkState::running) db.execute("DELETE FROM bulk_events WHERE job = ?", job.id);
}

void drop_next_bulk_events(Connection& db, std::int64_t id) {
  db.execute("UPDATE bulk_jobs SET reached = 0 WHERE id = ?", id);
}

void count_erased_rows(Connection& db, std::int64_t id, std::int64_t rows) {
  db.execute(R"(INSERT INTO bulk_counts VALUES (?, 'rows', '', ?)
                ON CONFLICT DO UPDATE SET n = n + excluded.n)",
             id, rows);
}

void forget_bulk_queries(Connection& db) {
  db.execute("DELETE FROM bulk_jobs WHERE state = 'selected' AND action <> 'erase'");
  db.execute(R"(UPDATE bulk_jobs SET query = ?, message = '', message_i18n = NULL
                WHERE action <> 'erase')",
             kErasedQuery);
}

std::optional<BulkJob> load_bulk_job(Connection& db, std::int64_t id) {
  return only_bulk_job(select_bulk_jobs(db, "WHERE id = ? AND state <> 'selected'", id));
}

std::optional<BulkJob> find_bulk_job(Connection& db, std::string_view selection) {
  return only_bulk_job(select_bulk_jobs(db, "WHERE selection = ?", selection));
}

std::vector<BulkJob> running_bulk_jobs(Connection& db) {
  return select_bulk_jobs(db, "WHERE state = 'running' ORDER BY started_at, id");
}

std::vector<EventNumber> next_bulk_events(Connection& db, std::int64_t id, bool from_newest,
                                          std::size_t limit) {
  const EventNumber reached =
      db.value<EventNumber>("SELECT reached FROM bulk_jobs WHERE id = ?", id)
          .value_or(from_newest ? std::numeric_limits<EventNumber>::max() : 0);
  return bulk_events_beyond(db, id, reached, from_newest, limit);
}

std::vector<EventNumber> bulk_events_after(Connection& db, std::int64_t id, EventNumber after,
                                           std::size_t limit) {
  return bulk_events_beyond(db, id, after, /*from_newest=*/false, limit);
}

}  // namespace ukebako::store
