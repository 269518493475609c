#include "store/wiper.h"

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <stdexcept>

namespace ukebako::store {
namespace {

// A step also takes as many pages as were written since the last, or under load it would never end.
constexpr int kPagesWipedAtOnce = 512;
constexpr int kMostWrittenPagesAtOnce = 8192;

constexpr int kWaitForReadersMs = 20;

// The number of frames in the WAL afterwards, or nothing if a reader is in the way.
std::optional<int> try_checkpoint(Connection& db, int mode) {
  sqlite3* handle = db.database().getHandle();
  int frames = 0;
  sqlite3_busy_timeout(handle, kWaitForReadersMs);
  const int result = sqlite3_wal_checkpoint_v2(handle, "main", mode, &frames, nullptr);
  sqlite3_busy_timeout(handle, Connection::kBusyTimeoutMs);
  if (result == SQLITE_BUSY) return std::nullopt;
  if (result != SQLITE_OK) throw std::runtime_error(sqlite3_errstr(result));
  return frames;
}

}  // namespace

Wiper::Wiper(Store& store)
    : store_(store), wal_keeper_(store.path(), Connection::Access::read_only) {}

Wiper::Progress Wiper::step() {
  Progress progress = Progress::blocked;
  std::exception_ptr error;
  store_.run_between_transactions([&](Connection& db) {
    try {
      if (wal_keeper_.in_transaction()) wal_keeper_.execute("ROLLBACK");
      progress = step_on(db);
      if (progress != Progress::done) wal_keeper_.execute_script("BEGIN; PRAGMA schema_version");
    } catch (const std::exception&) {
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
  return progress;
}

Wiper::Progress Wiper::step_on(Connection& db) {
  const std::optional<int> frames = try_checkpoint(db, SQLITE_CHECKPOINT_FULL);
  if (!frames) return Progress::blocked;
  for (const PageNumber page : pages_in_wal(db, *frames)) {
    if (page < next_page_) written_pages_.insert(page);
  }
  if (!try_checkpoint(db, SQLITE_CHECKPOINT_TRUNCATE)) return Progress::blocked;

  DatabaseFile file(db);
  const auto is_done = [&] { return written_pages_.empty() && next_page_ > file.page_count(); };
  int room = kPagesWipedAtOnce + std::min(*frames, kMostWrittenPagesAtOnce);
  for (; room > 0 && !is_done(); --room) {
    file.wipe(written_pages_.empty() ? next_page_++
                                     : written_pages_.extract(written_pages_.begin()).value());
  }
  file.sync();
  if (!is_done()) return Progress::going;
  // Its cache has the pages as they were, and would write them again.
  sqlite3_db_release_memory(db.database().getHandle());
  return Progress::done;
}

}  // namespace ukebako::store
