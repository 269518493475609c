// The one thread that writes. It takes whatever jobs are waiting, runs them in one transaction,
// and answers their callers after the commit, so that many events share the cost of one sync.
// Safe from any thread.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"
#include "store/connection.h"

namespace ukebako::store {

enum class WriteKind {
  intake,  // goes first, and may be run again; refused when the queue or the disk is full
  work,    // everything else, which must go on in order to free space
};

class Writer {
 public:
  Writer(std::unique_ptr<Connection> connection, std::string path);
  ~Writer();  // finishes the waiting jobs

  // Returns once the job is on disk or has failed. `bytes` is about how much it writes.
  Result<> run(FunctionRef<void(Connection&)> work, WriteKind kind, std::size_t bytes);

  // Why intake would be refused now, if it would. It waits for a turn, so it also shows that the
  // thread is alive.
  std::optional<std::string> fault();

  // The files shrink only at a checkpoint, so this makes one now, unless a reader is in the way.
  void give_back_space();

  std::size_t free_space() const;
  void set_min_free_space(std::size_t bytes) { min_free_space_ = bytes; }

 private:
  struct Job;
  using Jobs = std::span<Job* const>;

  void serve();
  std::vector<Job*> take_batch();
  void commit(Jobs batch);
  void run_intake(Jobs jobs);
  void run_work(Jobs jobs);
  bool attempt(Job& job);
  void note_result(std::optional<std::string> fault);
  void checkpoint();
  bool checkpoint_despite_readers(int mode);
  std::optional<Error> bar_to_intake() const;

  const std::unique_ptr<Connection> connection_;
  const std::string path_;
  std::atomic<std::size_t> min_free_space_ = 0;

  // These belong to the thread.
  int wal_pages_ = 0;  // after the last commit, or 0 if it wrote nothing
  bool owes_space_ = false;
  bool is_damaged_ = false;
  std::array<ino_t, 2> inodes_{};  // of the file and its WAL, when they were opened
  SteadyTime next_wal_restart_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<Job*> intake_;           // guarded by mutex_
  std::deque<Job*> work_;             // guarded by mutex_
  std::size_t intake_bytes_ = 0;      // guarded by mutex_
  std::optional<std::string> fault_;  // of the last commit; guarded by mutex_
  bool stopping_ = false;             // guarded by mutex_
  std::thread thread_;
};

}  // namespace ukebako::store
