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
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/function_ref.h"
#include "base/message.h"
#include "base/mutex.h"
#include "base/result.h"
#include "store/connection.h"
#include "store/reserve.h"

namespace ukebako::store {

enum class WriteKind {
  intake,  // goes first; refused when the queue or the disk is full
  work,    // everything else, which must go on in order to free space
};

class Writer {
 public:
  Writer(std::unique_ptr<Connection> connection, std::string path);
  ~Writer();  // finishes the waiting jobs

  // Returns once the job is on disk or has failed. `bytes` is about how much it writes.
  Result<> run(FunctionRef<void(Connection&)> work, WriteKind kind, std::size_t bytes);

  // Returns once the thread has dealt with what is waiting, which shows that it is alive.
  void await_turn();

  // Why intake would be refused now, if it would. It queues no job. While writes are failing, it
  // waits for the thread's next try, which comes several times a second.
  std::optional<Message> storage_error();

  // The files shrink only at a checkpoint, so this makes one now, unless a reader is in the way.
  void shrink_files();

  // Runs `work` outside any transaction and while nothing else writes or checkpoints, so that it
  // may checkpoint itself. It must not throw. It does not run while no checkpoint may be made.
  void run_between_transactions(FunctionRef<void(Connection&)> work);

  // While they are held, the database's own file does not change.
  void hold_checkpoints(bool hold) { holds_checkpoints_ = hold; }

  std::size_t free_space() const { return reserve_.free_space(); }
  void set_min_free_space(std::size_t bytes) { min_free_space_ = bytes; }

 private:
  struct Job;
  using Jobs = std::span<Job* const>;

  void serve();
  std::optional<std::vector<Job*>> take_batch();
  void answer(std::vector<Job*>& batch);
  void commit(Jobs batch);
  void reject_if_unavailable(Jobs intake) const;
  void run_jobs(Jobs jobs);
  bool attempt(Job& job);
  void note_result(std::optional<Message> error);
  void probe_if_due();
  bool can_write_again();
  bool has_room_to_retry() const;
  void checkpoint();
  bool has_room_for_checkpoint();
  bool checkpoint_despite_readers(int mode);
  std::optional<Error> intake_error() const;

  const std::unique_ptr<Connection> connection_;
  const std::string path_;
  std::atomic<std::size_t> min_free_space_ = 0;
  std::atomic<bool> holds_checkpoints_ = false;
  std::array<ino_t, 2> inodes_{};  // of the file and its WAL, when they were opened

  // These belong to the thread.
  Reserve reserve_;
  int wal_pages_ = 0;  // after the last commit, or 0 if it wrote nothing
  bool must_truncate_ = false;
  std::optional<FunctionRef<void(Connection&)>> between_transactions_;
  bool is_damaged_ = false;
  std::size_t refused_bytes_ = 0;  // of the largest event that the present error has cost
  SteadyTime next_wal_restart_;

  Mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_probed_;
  std::deque<Job*> intake_ ABSL_GUARDED_BY(mutex_);
  std::deque<Job*> work_ ABSL_GUARDED_BY(mutex_);
  std::size_t intake_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool is_queue_full_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<Message> error_ ABSL_GUARDED_BY(mutex_);  // until an event or a probe is stored
  SteadyTime probed_at_ ABSL_GUARDED_BY(mutex_);          // when the last probe began
  std::optional<SteadyTime> busy_since_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace ukebako::store
