#include "store/database_file.h"

#include <SQLiteCpp/Database.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <stdexcept>

namespace ukebako::store {
namespace {

// The numbers in this file are those of https://www.sqlite.org/fileformat2.html.
constexpr std::size_t kFileHeaderSize = 100;
constexpr std::size_t kWalHeaderSize = 32;
constexpr std::size_t kFrameHeaderSize = 24;
constexpr std::size_t kLockByteOffset = std::size_t{1} << 30;
constexpr std::size_t kMapEntrySize = 5;
constexpr std::size_t kLinkSize = 4;  // a page number

sqlite3_file* file_of(Connection& db, int which) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(db.database().getHandle(), "main", which, static_cast<void*>(&file));
  return file;
}

void check_io(int result) {
  if (result != SQLITE_OK) throw std::runtime_error(sqlite3_errstr(result));
}

std::string read_bytes(sqlite3_file* file, std::size_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  check_io(file->pMethods->xRead(file, bytes.data(), static_cast<int>(size),
                                 static_cast<sqlite3_int64>(offset)));
  return bytes;
}

std::runtime_error damaged_page(PageNumber number) {
  return std::runtime_error(fmt::format("page {} is damaged", number));
}

void check_page(bool is_sound, PageNumber number) {
  if (!is_sound) throw damaged_page(number);
}

std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t size) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < size; ++i) value = value << 8 | (bytes.at(at + i) & 0xFFU);
  return value;
}

// Moves `at` past it.
std::uint64_t take_varint(std::string_view bytes, std::size_t& at) {
  std::uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const std::uint32_t byte = big_endian(bytes, at++, 1);
    value = value << 7 | (byte & 0x7F);
    if (byte < 0x80) return value;
  }
  return value << 8 | big_endian(bytes, at++, 1);
}

// The header of a page of a table or an index, and the offsets of its cells.
struct TreePage {
  enum Kind { index_interior = 2, table_interior = 5, index_leaf = 10, table_leaf = 13 };

  TreePage(PageNumber number, std::string_view page) {
    const std::size_t header = number == 1 ? kFileHeaderSize : 0;
    kind = big_endian(page, header, 1);
    const bool is_leaf = kind == index_leaf || kind == table_leaf;
    check_page(is_leaf || kind == index_interior || kind == table_interior, number);
    first_freeblock = big_endian(page, header + 1, 2);
    cells.resize(big_endian(page, header + 3, 2));
    content_start = big_endian(page, header + 5, 2);
    gap_start = header + (is_leaf ? 8 : 12);
    for (std::size_t& cell : cells) {
      cell = big_endian(page, gap_start, 2);
      gap_start += 2;
      check_page(cell >= content_start, number);
    }
  }

  std::uint32_t kind;
  std::size_t first_freeblock;
  std::size_t gap_start;
  std::size_t content_start;
  std::vector<std::size_t> cells;
};

}  // namespace

std::vector<PageNumber> pages_in_wal(Connection& db, int frames) {
  const std::size_t frame_size =
      kFrameHeaderSize + db.value<std::size_t>("PRAGMA page_size").value();
  sqlite3_file* wal = file_of(db, SQLITE_FCNTL_JOURNAL_POINTER);
  std::vector<PageNumber> pages(frames);
  for (std::size_t i = 0; i < pages.size(); ++i) {
    pages[i] = big_endian(read_bytes(wal, kWalHeaderSize + i * frame_size, kLinkSize), 0, 4);
  }
  return pages;
}

DatabaseFile::DatabaseFile(Connection& db) : file_(file_of(db, SQLITE_FCNTL_FILE_POINTER)) {
  const std::string header = read_bytes(file_, 0, kFileHeaderSize);
  page_size_ = big_endian(header, 16, 2);
  usable_size_ = page_size_ - big_endian(header, 20, 1);
  page_count_ = big_endian(header, 28, 4);
  const bool has_pointer_map = big_endian(header, 52, 4) != 0;
  if (!has_pointer_map || page_size_ == 1) {  // which stands for 64 KiB
    throw std::runtime_error("another tool has changed its auto_vacuum or its page_size");
  }
  lock_page_ = kLockByteOffset / page_size_ + 1;
  read_freelist(big_endian(header, 32, 4));
}

void DatabaseFile::wipe(PageNumber number) {
  if (number > page_count_ || number == lock_page_) return;
  if (number > 1 && number == map_page_of(number)) return;
  const std::string page = read(number);
  for (const auto [start, end] : unused_ranges(number, page)) {
    check_page(start <= end && end <= usable_size_, number);
    if (page.find_first_not_of('\0', start) >= end) continue;
    const std::string zeros(end - start, '\0');
    const std::size_t offset = (number - 1) * page_size_ + start;
    check_io(file_->pMethods->xWrite(file_, zeros.data(), static_cast<int>(zeros.size()),
                                     static_cast<sqlite3_int64>(offset)));
    has_written_ = true;
  }
}

void DatabaseFile::sync() {
  if (has_written_) check_io(file_->pMethods->xSync(file_, SQLITE_SYNC_NORMAL));
}

std::string DatabaseFile::read(PageNumber number) const {
  check_page(number >= 1 && number <= page_count_, number);
  return read_bytes(file_, (number - 1) * page_size_, page_size_);
}

PageNumber DatabaseFile::map_page_of(PageNumber number) const {
  const PageNumber stride = usable_size_ / kMapEntrySize + 1;
  const PageNumber map = (number - 2) / stride * stride + 2;
  return map == lock_page_ ? map + 1 : map;
}

DatabaseFile::MapEntry DatabaseFile::map_entry(PageNumber number) {
  if (number == 1) return {Role::root, 0};
  if (const PageNumber map = map_page_of(number); map != map_number_) {
    map_ = read(map);
    map_number_ = map;
  }
  const std::size_t at = (number - map_number_ - 1) * kMapEntrySize;
  return {static_cast<Role>(big_endian(map_, at, 1)), big_endian(map_, at + 1, 4)};
}

void DatabaseFile::read_freelist(PageNumber first_trunk) {
  is_free_.resize(page_count_ + 1);
  is_trunk_.resize(page_count_ + 1);
  for (PageNumber trunk = first_trunk; trunk != 0;) {
    const std::string page = read(trunk);
    check_page(!is_free_[trunk], trunk);
    is_free_[trunk] = is_trunk_[trunk] = true;
    for (std::size_t i = big_endian(page, 4, 4); i > 0; --i) {
      is_free_.at(big_endian(page, (i + 1) * kLinkSize, 4)) = true;
    }
    trunk = big_endian(page, 0, 4);
  }
}

std::vector<DatabaseFile::Range> DatabaseFile::unused_ranges(PageNumber number,
                                                             std::string_view page) {
  const Role role = map_entry(number).role;
  check_page(is_free_[number] == (role == Role::free), number);
  if (role == Role::free) {
    const std::size_t links = is_trunk_[number] ? 2 + big_endian(page, 4, 4) : 0;
    return {Range{links * kLinkSize, usable_size_}};
  }
  if (role == Role::root || role == Role::tree) return unused_in_tree_page(number, page);
  check_page(role == Role::first_overflow || role == Role::later_overflow, number);
  const bool is_last = big_endian(page, 0, 4) == 0;
  return is_last ? std::vector{unused_in_last_overflow_page(number)} : std::vector<Range>();
}

// Balancing a tree leaves copies of cells in the gap, even under secure_delete.
std::vector<DatabaseFile::Range> DatabaseFile::unused_in_tree_page(PageNumber number,
                                                                   std::string_view page) const {
  const TreePage tree(number, page);
  std::vector<Range> unused = {{tree.gap_start, tree.content_start}};
  for (std::size_t block = tree.first_freeblock; block != 0; block = big_endian(page, block, 2)) {
    const Range range{block + 4, block + big_endian(page, block + 2, 2)};
    check_page(block >= unused.back().end && range.start <= range.end, number);
    for (const std::size_t cell : tree.cells) check_page(cell < block || cell >= range.end, number);
    unused.push_back(range);
  }
  return unused;
}

// A page that is used again keeps its old bytes beyond the end of the new value.
DatabaseFile::Range DatabaseFile::unused_in_last_overflow_page(PageNumber number) {
  std::size_t full_pages = 0;
  PageNumber first = number;
  for (; map_entry(first).role == Role::later_overflow; first = map_entry(first).parent) {
    check_page(++full_pages < page_count_, number);
  }
  const std::size_t size = overflow_size(map_entry(first).parent, first);
  const std::size_t before = full_pages * (usable_size_ - kLinkSize);
  check_page(size > before, number);
  return {kLinkSize + size - before, usable_size_};
}

// How many bytes the cell of `owner` that leads to `first_overflow` keeps outside its page.
std::size_t DatabaseFile::overflow_size(PageNumber owner, PageNumber first_overflow) const {
  const std::string page = read(owner);
  const TreePage tree(owner, page);
  const auto share = [this](std::size_t part) { return (usable_size_ - 12) * part / 255 - 23; };
  const std::size_t least = share(32);
  const std::size_t most = tree.kind == TreePage::table_leaf ? usable_size_ - 35 : share(64);
  for (std::size_t at : tree.cells) {
    if (tree.kind == TreePage::index_interior) at += kLinkSize;
    const std::size_t size = take_varint(page, at);
    if (size <= most) continue;
    if (tree.kind == TreePage::table_leaf) take_varint(page, at);  // the rowid
    const std::size_t filling = least + (size - least) % (usable_size_ - kLinkSize);
    const std::size_t local = filling <= most ? filling : least;
    if (big_endian(page, at + local, 4) == first_overflow) return size - local;
  }
  throw damaged_page(owner);
}

}  // namespace ukebako::store
