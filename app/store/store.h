// The database of a running server: one writer with group commit, and a pool of readers. The other
// files of this folder hold the SQL, as functions of a Connection that are called inside write()
// or read(). Safe from any thread.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>

#include "base/files.h"
#include "base/message.h"
#include "base/result.h"
#include "store/connection.h"
#include "store/pins.h"
#include "store/readers.h"
#include "store/writer.h"

namespace ukebako::store {

std::string database_path(const std::string& data_dir);

// Makes it, private and synced, unless it is there.
Result<> make_data_dir(const std::string& data_dir);

// The lock that a server holds on its data folder, for as long as the descriptor lives.
Result<Descriptor> lock_data_dir(const std::string& data_dir);

struct StoreOptions {
  std::string data_dir;
  std::size_t min_free_space = 0;  // below it, new events are refused
};

struct StoreHealth {
  std::optional<Message> error;  // why events cannot be stored now
  std::size_t free_space;
  std::size_t database_size;
  std::size_t wal_size;
};

class Store {
 public:
  // Takes the lock, and creates or migrates the database.
  static Result<std::unique_ptr<Store>> open(const StoreOptions& options);

  // Runs `job(Connection&)` on the writer's thread, all or nothing, and returns its value once the
  // commit is on disk. A job is short, never waits, and changes nothing outside the database,
  // since its transaction may yet fail. It runs again if another in that transaction throws.
  template <typename Job>
  auto write(const Job& job, WriteKind kind = WriteKind::work, std::size_t bytes = 0) {
    using Returned = std::invoke_result_t<const Job&, Connection&>;
    if constexpr (std::is_void_v<Returned>) {
      return writer_.run(job, kind, bytes);
    } else {
      std::optional<Returned> value;
      const Result<> done =
          writer_.run([&](Connection& db) { value.emplace(job(db)); }, kind, bytes);
      return done ? Result<Returned>(std::move(*value)) : Result<Returned>(done.error());
    }
  }

  // For background work, whose loop logs the error and tries again.
  template <typename Job>
  auto write_or_throw(const Job& job, std::size_t bytes = 0) {
    auto result = write(job, WriteKind::work, bytes);
    if (!result) throw std::runtime_error(result.error().message);
    return *std::move(result);
  }

  // See Readers::read.
  template <typename Job>
  auto read(const Job& job, Duration limit = Readers::kDefaultLimit) {
    return readers_.read(job, limit);
  }

  Readers& readers() { return readers_; }
  Pins& pins() { return pins_; }
  const std::string& path() const { return path_; }

  // Asks the writer for a turn, so it also shows that the writer is alive.
  StoreHealth health();

  // The same verdict, at no cost to the writer, so a stranger may ask.
  bool can_store_events() { return !writer_.storage_error(); }

  void shrink_files() { writer_.shrink_files(); }
  void run_between_transactions(FunctionRef<void(Connection&)> work) {
    writer_.run_between_transactions(work);
  }
  void set_min_free_space(std::size_t bytes) { writer_.set_min_free_space(bytes); }

 private:
  Store(const StoreOptions& options, Descriptor lock, std::unique_ptr<Connection> connection);

  const std::string path_;
  const Descriptor lock_;
  Pins pins_;
  Writer writer_;
  std::jthread migration_copy_;
  Readers readers_;  // closed first, so that the writer's close can fold the WAL in
};

}  // namespace ukebako::store
