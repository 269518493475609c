#include "store/writer.h"

#include <SQLiteCpp/Database.h>
#include <pthread.h>
#include <semaphore.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/log.h"
#include "base/units.h"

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
constexpr int kRestartWaitMs = 250;
constexpr Duration kRestartPause = 5s;

int note_wal_pages(void* pages, sqlite3* /*db*/, const char* /*name*/, int count) {
  *static_cast<int*>(pages) = count;
  return SQLITE_OK;
}

int sqlite_code_of(const std::exception& fault) {
  const auto* error = dynamic_cast<const SQLite::Exception*>(&fault);
  return error == nullptr ? SQLITE_OK : error->getErrorCode() & 0xFF;
}

// A fault of the disk or the file, as opposed to one of a single job.
bool is_storage_fault(const std::exception& fault) {
  const int code = sqlite_code_of(fault);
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
    : connection_(std::move(connection)), path_(std::move(path)) {
  // The first read makes the WAL.
  connection_->execute_script("SELECT count(*) FROM sqlite_schema");
  inodes_ = inodes_of_database(path_);
  // The hook takes the place of SQLite's automatic checkpoints.
  sqlite3_wal_hook(connection_->database().getHandle(), note_wal_pages, &wal_pages_);
  thread_ = std::thread([this] { serve(); });
}

Writer::~Writer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

Result<> Writer::run(FunctionRef<void(Connection&)> work, WriteKind kind, std::size_t bytes) {
  Job job{work, kind, bytes};
  sem_init(&job.answered, 0, 0);
  {
    const std::lock_guard lock(mutex_);
    if (kind == WriteKind::work) {
      work_.push_back(&job);
    } else if (intake_.empty() || intake_bytes_ + bytes <= kMaxQueuedIntakeBytes) {
      intake_.push_back(&job);
      intake_bytes_ += bytes;
    } else {
      return Error{"Events are arriving faster than the disk can take them."};
    }
  }
  has_work_.notify_one();
  while (sem_wait(&job.answered) != 0) {
  }
  sem_destroy(&job.answered);
  if (job.error) return *job.error;
  return Done{};
}

std::optional<std::string> Writer::fault() {
  const auto last_fault = [this] {
    const std::lock_guard lock(mutex_);
    return fault_;
  };
  // Only a real write can show that a fault has cleared, so this one changes nothing but writes.
  const bool was_failing = last_fault().has_value();
  const auto probe = [was_failing](Connection& db) {
    if (!was_failing) return;
    const auto id = db.value<std::int64_t>("PRAGMA application_id");
    db.execute_script(fmt::format("PRAGMA application_id = {}", id.value()));
  };
  const Result<> turn = run(probe, WriteKind::intake, 0);
  return turn ? last_fault() : turn.error().message;
}

void Writer::give_back_space() {
  // The checkpoint comes after the first job's answer, so the second waits for it.
  if (run([this](Connection& /*db*/) { owes_space_ = true; }, WriteKind::work, 0)) {
    static_cast<void>(run([](Connection& /*db*/) {}, WriteKind::work, 0));
  }
}

std::size_t Writer::free_space() const {
  struct statvfs disk {};
  if (statvfs(path_.c_str(), &disk) != 0) return std::numeric_limits<std::size_t>::max();
  return disk.f_bavail * disk.f_frsize;
}

std::optional<Error> Writer::bar_to_intake() const {
  // Writing to a deleted file succeeds, and is lost when the process ends.
  if (inodes_of_database(path_) != inodes_) {
    return Error{fmt::format("{} or its WAL was deleted, moved or replaced while in use.", path_)};
  }
  const std::size_t free = free_space();
  if (free >= min_free_space_) return std::nullopt;
  return Error{fmt::format("The disk has {} free, which is below the floor of {}.",
                           format_size(free), format_size(min_free_space_))};
}

void Writer::serve() {
  pthread_setname_np(pthread_self(), "writer");
  for (std::vector<Job*> batch; !(batch = take_batch()).empty();) {
    commit(batch);
    // Work that found no time in this batch goes first in the next.
    const auto postponed = std::stable_partition(batch.begin(), batch.end(), [](const Job* job) {
      return job->has_run || job->error.has_value();
    });
    if (postponed != batch.end()) {
      const std::lock_guard lock(mutex_);
      work_.insert(work_.begin(), postponed, batch.end());
    }
    std::for_each(batch.begin(), postponed, [](Job* job) { sem_post(&job->answered); });
    checkpoint();
  }
}

// Waits for jobs. Empty only when stopping.
std::vector<Writer::Job*> Writer::take_batch() {
  std::unique_lock lock(mutex_);
  has_work_.wait(lock, [this] { return stopping_ || !intake_.empty() || !work_.empty(); });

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

void Writer::commit(Jobs batch) {
  const auto first_work = std::find_if(batch.begin(), batch.end(),
                                       [](const Job* job) { return job->kind == WriteKind::work; });
  wal_pages_ = 0;
  try {
    connection_->execute("BEGIN IMMEDIATE");
    run_intake({batch.begin(), first_work});
    run_work({first_work, batch.end()});
    connection_->execute("COMMIT");
    // Damage may lie in the tables of events alone, so only storing one shows that intake works.
    const auto has_stored = [](const Job* job) { return job->bytes > 0 && !job->error; };
    if (std::any_of(batch.begin(), first_work, has_stored)) is_damaged_ = false;
    if (wal_pages_ > 0 && !is_damaged_) note_result(std::nullopt);
  } catch (const std::exception& fault) {
    if (sqlite_code_of(fault) == SQLITE_CORRUPT) is_damaged_ = true;
    if (connection_->in_transaction()) connection_->database().tryExec("ROLLBACK");
    const Error error{fmt::format("The database cannot be written: {}.", fault.what())};
    for (Job* job : batch) job->error = error;
    note_result(error.message);
  }
}

// A savepoint copies every page that its job changes. These jobs come first and hardly ever fail,
// so they go without: if one does fail, the transaction starts again without it.
void Writer::run_intake(Jobs jobs) {
  if (const std::optional<Error> bar = jobs.empty() ? std::nullopt : bar_to_intake()) {
    for (Job* job : jobs) job->error = bar;
  }
  const auto passes = [this](Job* job) { return job->error || attempt(*job); };
  while (!std::all_of(jobs.begin(), jobs.end(), passes)) {
    connection_->execute("ROLLBACK");
    connection_->execute("BEGIN IMMEDIATE");
  }
}

void Writer::run_work(Jobs jobs) {
  const SteadyTime end = SteadyTime::clock::now() + kWorkTimeInBatch;
  for (Job* job : jobs) {
    connection_->execute("SAVEPOINT job");
    if (!attempt(*job)) connection_->execute("ROLLBACK TO job");
    connection_->execute("RELEASE job");
    if (SteadyTime::clock::now() > end) return;
  }
}

// False after a fault of the job's own. It throws if the whole transaction is in doubt: a full
// disk, for one, makes SQLite roll back the jobs before this one too.
bool Writer::attempt(Job& job) {
  job.has_run = true;
  try {
    job.work(*connection_);
    return true;
  } catch (const std::exception& fault) {
    if (is_storage_fault(fault) || !connection_->in_transaction()) throw;
    job.error = Error{fault.what()};
    return false;
  }
}

// Logs a fault when it starts and when it ends, not for each job that meets it.
void Writer::note_result(std::optional<std::string> fault) {
  {
    const std::lock_guard lock(mutex_);
    if (fault == fault_) return;
    fault_ = fault;
  }
  if (fault) {
    log::error("{}", *fault);
  } else {
    log::info("The database can be written again.");
  }
}

// A checkpoint that fails loses nothing: the WAL keeps every commit until one succeeds.
void Writer::checkpoint() {
  if (std::exchange(owes_space_, false)) {
    checkpoint_despite_readers(SQLITE_CHECKPOINT_TRUNCATE);
  } else if (wal_pages_ >= kRestartPages && SteadyTime::clock::now() >= next_wal_restart_) {
    if (!checkpoint_despite_readers(SQLITE_CHECKPOINT_RESTART)) {
      next_wal_restart_ = SteadyTime::clock::now() + kRestartPause;
    }
  } else if (wal_pages_ >= kCheckpointPages) {
    sqlite3_wal_checkpoint(connection_->database().getHandle(), nullptr);
  }
}

bool Writer::checkpoint_despite_readers(int mode) {
  sqlite3* handle = connection_->database().getHandle();
  sqlite3_busy_timeout(handle, kRestartWaitMs);
  const int result = sqlite3_wal_checkpoint_v2(handle, nullptr, mode, nullptr, nullptr);
  sqlite3_busy_timeout(handle, Connection::kBusyTimeoutMs);
  return result == SQLITE_OK;
}

}  // namespace ukebako::store
