#include "store/wal_buffer.h"

#include <sqlite3.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "base/units.h"

namespace ukebako::store {
namespace {

// It stands in for the methods of the open WAL. What it still holds at its end is of a commit that
// failed, and is dropped.
class WalBuffer : sqlite3_io_methods {
 public:
  explicit WalBuffer(sqlite3* db) : sqlite3_io_methods() {
    sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &file_);
    system_ = file_->pMethods;
    static_cast<sqlite3_io_methods&>(*this) = *system_;
    xWrite = [](sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
      return of(file).write({static_cast<const char*>(data), static_cast<std::size_t>(size)},
                            offset);
    };
    xRead = after_flush<&sqlite3_io_methods::xRead>;
    xSync = after_flush<&sqlite3_io_methods::xSync>;
    xTruncate = after_flush<&sqlite3_io_methods::xTruncate>;
    xFileSize = after_flush<&sqlite3_io_methods::xFileSize>;
    pending_.reserve(kCapacity);
    file_->pMethods = this;
  }

  ~WalBuffer() { file_->pMethods = system_; }
  WalBuffer(const WalBuffer&) = delete;
  WalBuffer& operator=(const WalBuffer&) = delete;

 private:
  static constexpr std::size_t kCapacity = 120 * kKiB;  // SQLite's method takes under 128 KiB

  enum class Part { header, commit_header, other };

  // The second word of a frame's header is zero, except in the last frame of a transaction.
  static Part part_of_frame(std::string_view bytes) {
    constexpr std::size_t kHeaderSize = 24;
    if (bytes.size() != kHeaderSize) return Part::other;
    return bytes.substr(4, 4) == std::string_view("\0\0\0\0", 4) ? Part::header
                                                                 : Part::commit_header;
  }

  static WalBuffer& of(sqlite3_file* file) {
    return *static_cast<WalBuffer*>(const_cast<sqlite3_io_methods*>(file->pMethods));
  }

  template <auto kMethod, typename... Arguments>
  static int after_flush(sqlite3_file* file, Arguments... arguments) {
    const int status = of(file).flush();
    return status == SQLITE_OK ? (of(file).system_->*kMethod)(file, arguments...) : status;
  }

  // Only frames before a transaction's last are held back, and no reader looks at those yet.
  int write(std::string_view bytes, sqlite3_int64 offset) {
    if (offset != end_ || pending_.size() + bytes.size() > kCapacity) {
      if (const int status = flush(); status != SQLITE_OK) return status;
    }
    const Part part = part_of_frame(bytes);
    const bool may_wait = part == Part::header || (part == Part::other && !pending_.empty());
    pending_ += bytes;
    end_ = offset + static_cast<sqlite3_int64>(bytes.size());
    return may_wait ? SQLITE_OK : flush();
  }

  int flush() {
    const auto size = static_cast<int>(pending_.size());
    const int status =
        size == 0 ? SQLITE_OK : system_->xWrite(file_, pending_.data(), size, end_ - size);
    pending_.clear();
    return status;
  }

  sqlite3_file* file_ = nullptr;
  const sqlite3_io_methods* system_ = nullptr;
  std::string pending_;
  sqlite3_int64 end_ = 0;  // of those bytes, in the file
};

}  // namespace

void commit_in_large_writes(Connection& db) {
  WalBuffer buffer(db.database().getHandle());
  db.execute("COMMIT");
}

}  // namespace ukebako::store
