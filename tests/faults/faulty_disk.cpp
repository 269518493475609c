// A disk that loses what was not synced, and that fails on demand. It is an SQLite VFS, which is
// linked into a copy of the real executable as the default.
//
// Beside each file of the database it keeps NAME.disk: what would survive a power cut. A write gets
// there at the next sync or, as on a real disk, sometimes earlier, out of order and in part. A test
// cuts the power by killing the process and putting those files in place.
//
//   DISK_SEED    seeds the early writes
//   DISK_FAULT   names a file; while that holds `full`, `write` or `sync`, those calls fail
//   DISK_WEAKEN  forces synchronous=NORMAL, to show that the tests would notice
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <system_error>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace ukebako::test {
namespace {

constexpr std::size_t kSectorSize = 512;

std::string setting(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

std::string fault() {
  std::string kind;
  std::ifstream(setting("DISK_FAULT")) >> kind;
  return kind;
}

class Platter {
 public:
  explicit Platter(const std::string& path)
      : file_(open((path + ".disk").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {}

  void write(std::string_view bytes, sqlite3_int64 offset) {
    unsynced_.push_back({offset, std::string(bytes)});
    if (random_() % 4 != 0) return;
    const std::size_t sectors = 1 + random_() % (bytes.size() / kSectorSize + 1);
    apply({offset, std::string(bytes.substr(0, sectors * kSectorSize))});
  }

  void truncate(sqlite3_int64 size) { unsynced_.push_back({size, ""}); }

  void sync() {
    for (const Change& change : unsynced_) apply(change);
    unsynced_.clear();
  }

  // After a failed sync, Linux forgets that the pages were never written.
  void forget() { unsynced_.clear(); }

 private:
  struct Change {
    sqlite3_int64 offset;
    std::string bytes;  // none: the file ends here
  };

  void apply(const Change& change) const {
    const ssize_t result = change.bytes.empty() ? ftruncate(file_.get(), change.offset)
                                                : pwrite(file_.get(), change.bytes.data(),
                                                         change.bytes.size(), change.offset);
    if (result < 0) throw std::system_error(errno, std::generic_category());
  }

  Descriptor file_;
  std::vector<Change> unsynced_;
  std::minstd_rand random_{
      static_cast<std::uint_fast32_t>(parse_integer(setting("DISK_SEED")).value_or(1))};
};

// The real VFS with the methods that change files wrapped.
class FaultyDisk {
 public:
  FaultyDisk() : real_(*sqlite3_vfs_find(nullptr)), vfs_(real_) {
    vfs_.zName = "faulty";
    vfs_.xOpen = open;
    vfs_.xDelete = remove;
    sqlite3_vfs_register(&vfs_, 1);
    if (!setting("DISK_WEAKEN").empty()) {
      sqlite3_auto_extension(reinterpret_cast<void (*)()>(weaken));
    }
  }

 private:
  static int open(sqlite3_vfs* vfs, const char* path, sqlite3_file* file, int flags, int* granted);
  static int remove(sqlite3_vfs* vfs, const char* path, int sync_folder);
  static int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset);
  static int truncate(sqlite3_file* file, sqlite3_int64 size);
  static int sync(sqlite3_file* file, int flags);
  static int weaken(sqlite3* db, char** error, const sqlite3_api_routines* api);

  Platter& platter_of(sqlite3_file* file) {
    const std::string& path = paths_.at(file);
    return platters_.try_emplace(path, path).first->second;
  }

  const sqlite3_vfs real_;
  sqlite3_vfs vfs_;
  std::mutex mutex_;
  std::map<const sqlite3_io_methods*, sqlite3_io_methods> wrapped_;
  std::map<sqlite3_file*, std::string> paths_;
  std::map<std::string, Platter> platters_;
  std::map<sqlite3_file*, const sqlite3_io_methods*> originals_;
};

FaultyDisk disk;

int FaultyDisk::open(sqlite3_vfs* vfs, const char* path, sqlite3_file* file, int flags,
                     int* granted) {
  const int result = disk.real_.xOpen(vfs, path, file, flags, granted);
  if (result != SQLITE_OK || path == nullptr) return result;

  // The database and its WAL have different methods, as only one of them is locked.
  const std::lock_guard lock(disk.mutex_);
  const auto [methods, is_new] = disk.wrapped_.try_emplace(file->pMethods, *file->pMethods);
  if (is_new) {
    methods->second.xWrite = write;
    methods->second.xTruncate = truncate;
    methods->second.xSync = sync;
  }
  disk.paths_[file] = path;
  disk.originals_[file] = std::exchange(file->pMethods, &methods->second);
  return SQLITE_OK;
}

int FaultyDisk::remove(sqlite3_vfs* vfs, const char* path, int sync_folder) {
  const std::lock_guard lock(disk.mutex_);
  disk.platters_.erase(path);
  unlink((std::string(path) + ".disk").c_str());
  return disk.real_.xDelete(vfs, path, sync_folder);
}

int FaultyDisk::write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  const std::string kind = fault();
  if (kind == "full") return SQLITE_FULL;
  if (kind == "write") return SQLITE_IOERR_WRITE;
  const std::lock_guard lock(disk.mutex_);
  disk.platter_of(file).write(std::string_view(static_cast<const char*>(data), size), offset);
  return disk.originals_.at(file)->xWrite(file, data, size, offset);
}

int FaultyDisk::truncate(sqlite3_file* file, sqlite3_int64 size) {
  const std::lock_guard lock(disk.mutex_);
  disk.platter_of(file).truncate(size);
  return disk.originals_.at(file)->xTruncate(file, size);
}

int FaultyDisk::sync(sqlite3_file* file, int /*flags*/) {
  const std::lock_guard lock(disk.mutex_);
  if (fault() == "sync") {
    disk.platter_of(file).forget();
    return SQLITE_IOERR_FSYNC;
  }
  disk.platter_of(file).sync();
  return SQLITE_OK;
}

int FaultyDisk::weaken(sqlite3* db, char** /*error*/, const sqlite3_api_routines* /*api*/) {
  sqlite3_exec(db, "PRAGMA synchronous = NORMAL", nullptr, nullptr, nullptr);
  const auto ignore_changes = [](void*, int action, const char* name, const char*, const char*,
                                 const char*) {
    const bool changes_it = action == SQLITE_PRAGMA && std::string_view(name) == "synchronous";
    return changes_it ? SQLITE_IGNORE : SQLITE_OK;
  };
  return sqlite3_set_authorizer(db, ignore_changes, nullptr);
}

}  // namespace
}  // namespace ukebako::test
