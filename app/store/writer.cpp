#include "store/writer.h"

#include <SQLiteCpp/Database.h>
#include <pthread.h>
#include <semaphore.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/log.h"
#include "base/message.h"
#include "base/units.h"
#include "store/wal_buffer.h"

namespace ukebako::store {
namespace {

constexpr std::size_t kMaxQueuedIntakeBytes = 128 * kMiB;
constexpr std::size_t kMaxBatchBytes = 8 * kMiB;
constexpr std::size_t kMaxIntakeJobsInBatch = 512;

// Other work gets a share of every batch, but not so much of one that a sender would notice.
constexpr std::size_t kMaxWorkJobsInBatch = 64;
constexpr Duration kWorkTimeInBatch = 20ms;

// A checkpoint runs after the callers have their answers, and never waits for a reader. But reads
// that always overlap would keep the WAL from ever starting over, so past a larger size the writer
// waits briefly for them. An outside reader can outlast that, hence the pause between such waits.
constexpr int kCheckpointPages = 2000;  // more would lengthen the wait of those who come meanwhile
constexpr int kRestartPages = 8 * kCheckpointPages;
constexpr int kRestartWaitMs = 50;
constexpr Duration kRestartPause = 5s;
constexpr std::size_t kPageSize = 4 * kKiB;

constexpr Duration kProbeInterval = 250ms;
constexpr Duration kStuckAfter = 5s;
constexpr std::size_t kBytesBesideBody = 256 * kKiB;  // the pages of an event's rows and indexes

Message queue_is_full() {
  return Message("store.queue_full", "Events are arriving faster than the disk can take them.");
}

int note_wal_pages(void* pages, sqlite3* /*db*/, const char* /*name*/, int count) {
  *static_cast<int*>(pages) = count;
  return SQLITE_OK;
}

int sqlite_code_of(const std::exception& exception) {
  const auto* error = dynamic_cast<const SQLite::Exception*>(&exception);
  return error == nullptr ? SQLITE_OK : error->getErrorCode() & 0xFF;
}

// An error of the disk or the file, as opposed to one of a single job.
bool is_storage_error(const std::exception& error) {
  const int code = sqlite_code_of(error);
  return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CORRUPT ||
         code == SQLITE_READONLY;
}

// Which files the database's names lead to.
std::array<ino_t, 2> inodes_of_database(const std::string& path) {
  const auto inode = [](const std::string& name) {
    struct stat facts {};
    return stat(name.c_str(), &facts) == 0 ? facts.st_ino : 0;
  };
  return {inode(path), inode(path + "-wal")};
}

}  // namespace

// Lives on the stack of its caller, who waits for the answer however long that takes.
struct Writer::Job {
  FunctionRef<void(Connection&)> work;
  WriteKind kind;
  std::size_t bytes;
  bool has_run = false;
  std::optional<Error> error;
  sem_t answered{};
};

Writer::Writer(std::unique_ptr<Connection> connection, std::string path)
    : connection_(std::move(connection)), path_(std::move(path)), reserve_(path_) {
  // The first read makes the WAL.
  connection_->execute_script("SELECT count(*) FROM sqlite_schema");
  inodes_ = inodes_of_database(path_);
  reserve_.refill();
  // The hook takes the place of SQLite's automatic checkpoints.
  sqlite3_wal_hook(connection_->database().getHandle(), note_wal_pages, &wal_pages_);
  thread_ = std::thread([this] { serve(); });
}

Writer::~Writer() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

Result<> Writer::run(FunctionRef<void(Connection&)> work, WriteKind kind, std::size_t bytes) {
  Job job{work, kind, bytes};
  sem_init(&job.answered, 0, 0);
  {
    const MutexLock lock(mutex_);
    if (kind == WriteKind::work) {
      work_.push_back(&job);
    } else if (intake_.empty() || intake_bytes_ + bytes <= kMaxQueuedIntakeBytes) {
      intake_.push_back(&job);
      intake_bytes_ += bytes;
    } else {
      is_queue_full_ = true;
      return Error{queue_is_full()};
    }
  }
  has_work_.notify_one();
  while (sem_wait(&job.answered) != 0) {
  }
  sem_destroy(&job.answered);
  if (job.error) return *job.error;
  return Done{};
}

void Writer::await_turn() {
  static_cast<void>(run([](Connection& /*db*/) {}, WriteKind::work, 0));
}

std::optional<Message> Writer::storage_error() {
  if (const std::optional<Error> error = intake_error()) return error->message;
  const SteadyTime asked_at = SteadyTime::clock::now();
  MutexLock lock(mutex_);
  if (busy_since_ && asked_at - *busy_since_ > kStuckAfter) {
    return Message("store.stuck", "A write has taken more than {limit}.",
                   format_duration(kStuckAfter));
  }
  if (is_queue_full_) return queue_is_full();
  has_probed_.wait_for(lock, kStuckAfter, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !error_ || probed_at_ > asked_at;
  });
  return error_;
}

void Writer::shrink_files() {
  // The checkpoint comes after the job's answer.
  if (run([this](Connection& /*db*/) { must_truncate_ = true; }, WriteKind::work, 0)) await_turn();
}

void Writer::run_between_transactions(FunctionRef<void(Connection&)> work) {
  static_cast<void>(
      run([&](Connection& /*db*/) { between_transactions_ = work; }, WriteKind::work, 0));
  await_turn();
}

std::optional<Error> Writer::intake_error() const {
  // Writing to a deleted file succeeds, and is lost when the process ends.
  if (inodes_of_database(path_) != inodes_) {
    return Error{Message("store.file_gone",
                         "{path} or its WAL was deleted, moved or replaced while in use.", path_)};
  }
  const std::size_t free = reserve_.is_lent() ? 0 : free_space();
  const std::size_t floor = std::max(min_free_space_.load(), reserve_.least_free_space());
  if (free >= floor) return std::nullopt;
  return Error{Message("store.disk_low",
                       "The disk has {free} free, which is below the floor of {floor}.",
                       format_size(free), format_size(floor))};
}

void Writer::serve() {
  pthread_setname_np(pthread_self(), "writer");
  while (std::optional<std::vector<Job*>> batch = take_batch()) {
    reserve_.lend_if_disk_is_full();
    if (!batch->empty()) commit(*batch);
    answer(*batch);
    checkpoint();
    probe_if_due();
    reserve_.refill();
  }
}

// Waits for jobs, or for the time of a probe. None when stopping.
std::optional<std::vector<Writer::Job*>> Writer::take_batch() {
  MutexLock lock(mutex_);
  busy_since_.reset();
  const auto should_wake = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return stopping_ || !intake_.empty() || !work_.empty();
  };
  if (error_) {
    has_work_.wait_until(lock, probed_at_ + kProbeInterval, should_wake);
  } else {
    has_work_.wait(lock, should_wake);
  }
  if (stopping_ && intake_.empty() && work_.empty()) return std::nullopt;
  busy_since_ = SteadyTime::clock::now();
  is_queue_full_ = false;

  std::vector<Job*> batch;
  const auto take = [&batch](std::deque<Job*>& queue, std::size_t most) {
    std::size_t bytes = 0;
    for (; most > 0 && !queue.empty() && bytes < kMaxBatchBytes; --most, queue.pop_front()) {
      batch.push_back(queue.front());
      bytes += queue.front()->bytes;
    }
    return bytes;
  };
  intake_bytes_ -= take(intake_, kMaxIntakeJobsInBatch);
  take(work_, kMaxWorkJobsInBatch);
  return batch;
}

// Work that found no time in this batch goes first in the next.
void Writer::answer(std::vector<Job*>& batch) {
  const auto postponed = std::stable_partition(batch.begin(), batch.end(), [](const Job* job) {
    return job->has_run || job->error.has_value();
  });
  if (postponed != batch.end()) {
    const MutexLock lock(mutex_);
    work_.insert(work_.begin(), postponed, batch.end());
  }
  std::for_each(batch.begin(), postponed, [](Job* job) { sem_post(&job->answered); });
}

void Writer::commit(Jobs batch) {
  const auto first_work = std::find_if(batch.begin(), batch.end(),
                                       [](const Job* job) { return job->kind == WriteKind::work; });
  try {
    connection_->execute("BEGIN IMMEDIATE");
    reject_if_unavailable({batch.begin(), first_work});
    run_jobs(batch);
    commit_in_large_writes(*connection_);
    // A small write may pass where events fail, so only storing one shows that intake works.
    const auto has_stored = [](const Job* job) { return job->bytes > 0 && !job->error; };
    if (wal_pages_ > 0 && std::any_of(batch.begin(), first_work, has_stored)) {
      note_result(std::nullopt);
    }
  } catch (const std::exception& exception) {
    if (sqlite_code_of(exception) == SQLITE_CORRUPT) is_damaged_ = true;
    if (connection_->in_transaction()) connection_->database().tryExec("ROLLBACK");
    const Error error{Message("store.cannot_write", "The database cannot be written: {cause}.",
                              exception.what())};
    for (Job* job : batch) {
      job->error = error;
      if (job->kind == WriteKind::intake) refused_bytes_ = std::max(refused_bytes_, job->bytes);
    }
    note_result(error.message);
  }
}

void Writer::reject_if_unavailable(Jobs intake) const {
  if (const std::optional<Error> error = intake.empty() ? std::nullopt : intake_error()) {
    for (Job* job : intake) job->error = error;
  }
}

// A savepoint copies every page that its job changes, and SQLite walks those copies after each
// statement, which makes a job quadratic. Jobs hardly ever fail, so they go without: if one does,
// the transaction starts again without it.
void Writer::run_jobs(Jobs jobs) {
  std::optional<SteadyTime> end_of_work;
  const auto must_wait = [&end_of_work](const Job& job) {
    if (job.kind == WriteKind::intake || job.has_run) return false;
    const SteadyTime now = SteadyTime::clock::now();
    if (!end_of_work) end_of_work = now + kWorkTimeInBatch;
    return now > *end_of_work;
  };
  const auto passes = [&](Job* job) { return job->error || must_wait(*job) || attempt(*job); };
  while (!std::all_of(jobs.begin(), jobs.end(), passes)) {
    connection_->execute("ROLLBACK");
    connection_->execute("BEGIN IMMEDIATE");
  }
}

// False after an error of the job's own. It throws if the whole transaction is in doubt: a full
// disk, for one, makes SQLite roll back the jobs before this one too.
bool Writer::attempt(Job& job) {
  job.has_run = true;
  try {
    job.work(*connection_);
    return true;
  } catch (const std::exception& error) {
    if (is_storage_error(error) || !connection_->in_transaction()) throw;
    job.error = Error{error.what()};
    return false;
  }
}

// Logs an error when it starts and when it ends, not for each job that meets it.
void Writer::note_result(std::optional<Message> error) {
  {
    const MutexLock lock(mutex_);
    if (error == error_) return;
    error_ = error;
  }
  if (error) {
    log::error("{}", *error);
    return;
  }
  is_damaged_ = false;
  refused_bytes_ = 0;
  has_probed_.notify_all();
  log::info("The database can be written again.");
}

// Finds out that an error has cleared, even if no event comes to show it.
void Writer::probe_if_due() {
  const SteadyTime now = SteadyTime::clock::now();
  if (const MutexLock lock(mutex_); !error_ || now < probed_at_ + kProbeInterval) return;
  if (can_write_again()) note_result(std::nullopt);
  const MutexLock lock(mutex_);
  probed_at_ = now;
  has_probed_.notify_all();
}

bool Writer::can_write_again() try {
  if (is_damaged_) return false;  // it may lie in the tables of events alone
  if (!has_room_to_retry()) {
    must_truncate_ = true;
    checkpoint();
    if (!has_room_to_retry()) return false;
  }
  // It changes nothing, but it writes.
  const auto id = connection_->value<std::int64_t>("PRAGMA application_id");
  connection_->execute_script(fmt::format("PRAGMA application_id = {}", id.value()));
  return true;
} catch (const std::exception&) {
  return false;
}

// Whether the largest event that was refused would fit now, on the disk and in the WAL.
bool Writer::has_room_to_retry() const {
  const std::size_t needed = refused_bytes_ + kBytesBesideBody;
  rlimit file_size{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &file_size);
  return needed <= free_space() && size_of_file(path_ + "-wal") + needed <= file_size.rlim_cur;
}

// A checkpoint that fails loses nothing: the WAL keeps every commit until one succeeds.
void Writer::checkpoint() {
  const int wal_pages = std::exchange(wal_pages_, 0);
  const auto work = std::exchange(between_transactions_, std::nullopt);
  if (holds_checkpoints_) return;
  if (reserve_.is_lent() && !has_room_for_checkpoint()) return;
  if (work) return (*work)(*connection_);
  // What waits in the WAL must fit into the reserve, or a full disk could never be emptied.
  const int due_at = std::min(kCheckpointPages, static_cast<int>(reserve_.size() / 2 / kPageSize));
  if (std::exchange(must_truncate_, false) || (reserve_.is_lent() && wal_pages > 0)) {
    checkpoint_despite_readers(SQLITE_CHECKPOINT_TRUNCATE);
  } else if (wal_pages >= kRestartPages && SteadyTime::clock::now() >= next_wal_restart_) {
    if (!checkpoint_despite_readers(SQLITE_CHECKPOINT_RESTART)) {
      next_wal_restart_ = SteadyTime::clock::now() + kRestartPause;
    }
  } else if (wal_pages > due_at) {
    sqlite3_wal_checkpoint(connection_->database().getHandle(), nullptr);
  }
}

// One that ran out of space half way would use up the reserve, and free nothing.
bool Writer::has_room_for_checkpoint() try {
  const auto pages = connection_->value<std::size_t>("PRAGMA page_count");
  return pages.value() * kPageSize <= size_of_file(path_) + free_space();
} catch (const std::exception&) {
  return false;
}

bool Writer::checkpoint_despite_readers(int mode) {
  sqlite3* handle = connection_->database().getHandle();
  sqlite3_busy_timeout(handle, kRestartWaitMs);
  const int result = sqlite3_wal_checkpoint_v2(handle, nullptr, mode, nullptr, nullptr);
  sqlite3_busy_timeout(handle, Connection::kBusyTimeoutMs);
  return result == SQLITE_OK;
}

}  // namespace ukebako::store
