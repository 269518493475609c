#include "store/wal_buffer.h"

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "support/temp_dir.h"

namespace ukebako::store {
namespace {

std::int64_t write_calls_of_thread() {
  std::ifstream counters("/proc/thread-self/io");
  std::string name;
  std::int64_t count = 0;
  while (counters >> name >> count && name != "syscw:") {
  }
  return count;
}

// A small cache spills pages before the commit, which then rewrites frames and their checksums.
TEST_CASE("A commit in large writes leaves a WAL that recovers whole") {
  const int cache_pages = GENERATE(10, 1000);
  const test::TempDir dir;
  const std::string path = dir.path() + "/first.db";
  Connection db(path, Connection::Access::read_write);
  db.execute_script(
      "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA cache_size = " +
      std::to_string(cache_pages));
  db.execute_script(R"(
      BEGIN IMMEDIATE;
      CREATE TABLE pages (n INTEGER PRIMARY KEY, body BLOB);
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300)
        INSERT INTO pages SELECT n, randomblob(3000) FROM numbers;
      UPDATE pages SET body = zeroblob(3000) WHERE n % 3 = 0)");

  const std::int64_t before = write_calls_of_thread();
  commit_in_large_writes(db);
  const std::int64_t calls = write_calls_of_thread() - before;
  CHECK(calls > 0);
  if (cache_pages > 300) CHECK(calls < 30);  // SQLite alone makes 600

  const std::string copy = dir.path() + "/copy.db";
  std::filesystem::copy_file(path, copy);
  std::filesystem::copy_file(path + "-wal", copy + "-wal");
  Connection recovered(copy, Connection::Access::read_write);
  CHECK(recovered.value<std::string>("PRAGMA integrity_check") == "ok");
  CHECK(recovered.value<int>("SELECT count(*) FROM pages") == 300);
  CHECK(recovered.value<int>("SELECT count(*) FROM pages WHERE body = zeroblob(3000)") == 100);
}

}  // namespace
}  // namespace ukebako::store
