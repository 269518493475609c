// The pages of a database as they lie in its file, read by SQLite's documented file format in order
// to find the bytes that hold no content. It goes through the connection's own descriptor, since
// closing another would drop SQLite's locks. For one thread at a time. It throws on an error, and
// wherever two parts of the file disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.h"

struct sqlite3_file;

namespace ukebako::store {

using PageNumber = std::uint32_t;  // from 1

// The pages that the first `frames` frames of the connection's WAL hold.
std::vector<PageNumber> pages_in_wal(Connection& db, int frames);

// The WAL must be empty, and nothing may be written, for as long as this lives.
class DatabaseFile {
 public:
  explicit DatabaseFile(Connection& db);

  PageNumber page_count() const { return page_count_; }

  // Writes zeros over the page's unused bytes and over no others, so neither a reader nor a power
  // cut can notice.
  void wipe(PageNumber number);

  void sync();

 private:
  // As the pointer map of an auto_vacuum database has them.
  enum class Role { root = 1, free, first_overflow, later_overflow, tree };
  struct MapEntry {
    Role role;
    PageNumber parent;
  };

  struct Range {
    std::size_t start;
    std::size_t end;
  };

  std::string read(PageNumber number) const;
  PageNumber map_page_of(PageNumber number) const;
  MapEntry map_entry(PageNumber number);
  void read_freelist(PageNumber first_trunk);

  std::vector<Range> unused_ranges(PageNumber number, std::string_view page);
  std::vector<Range> unused_in_tree_page(PageNumber number, std::string_view page) const;
  Range unused_in_last_overflow_page(PageNumber number);
  std::size_t overflow_size(PageNumber owner, PageNumber first_overflow) const;

  sqlite3_file* const file_;
  std::size_t page_size_ = 0;
  std::size_t usable_size_ = 0;
  PageNumber page_count_ = 0;
  PageNumber lock_page_ = 0;  // SQLite never uses it
  std::vector<bool> is_free_;
  std::vector<bool> is_trunk_;  // a free page that lists others
  PageNumber map_number_ = 0;
  std::string map_;  // the page of the pointer map that was read last
  bool has_written_ = false;
};

}  // namespace ukebako::store
