// What was deleted leaves the file and its WAL, and nothing else changes.
#include "store/wiper.h"

#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "support/temp_dir.h"

namespace ukebako::store {
namespace {

constexpr std::string_view kErasedText = "SECRET--";

// Two kinds of tree and an index, whose rows come and go in all sizes. Some are to be erased.
struct ChurnedDatabase {
  ChurnedDatabase() {
    store->write_or_throw([](Connection& db) {
      db.execute_script(R"(CREATE TABLE plain (k INTEGER PRIMARY KEY, v TEXT);
                           CREATE INDEX plain_by_value ON plain (v);
                           CREATE TABLE clustered (k INTEGER PRIMARY KEY, v TEXT) WITHOUT ROWID)");
    });
  }

  void churn(int transactions, bool with_secrets) {
    constexpr std::array kRepeats = {3, 10, 30, 60, 130, 520, 1700};
    for (; transactions > 0; --transactions) {
      std::map<int, std::string> written;
      while (written.size() < 40) {
        const int key = static_cast<int>(random() % 1500);
        const std::string piece =
            with_secrets && key % 5 == 0 ? std::string(kErasedText) : fmt::format("{:08}", key);
        std::string& value = written[key];
        for (auto n = kRepeats.at(random() % kRepeats.size()) + random() % 9; n > 0; --n) {
          value += piece;
        }
      }
      store->write_or_throw([&](Connection& db) {
        for (const auto& [key, value] : written) {
          db.execute("REPLACE INTO plain VALUES (?, ?)", key, value);
          db.execute("REPLACE INTO clustered VALUES (?, ?)", key, value);
        }
      });
      for (const auto& [key, value] : written) rows[key] = value;
    }
  }

  void delete_secrets() {
    store->write_or_throw([](Connection& db) {
      db.execute_script("DELETE FROM plain WHERE k % 5 = 0; DELETE FROM clustered WHERE k % 5 = 0");
    });
    std::erase_if(rows, [](const auto& row) { return row.first % 5 == 0; });
  }

  void release_pages(int count) const {
    store->write_or_throw([&](Connection& db) {
      db.execute_script(fmt::format("PRAGMA incremental_vacuum({})", count));
    });
  }

  // Closing the file drops this process's locks, which only another process could notice.
  bool has_secret() const {
    const std::string bytes = *read_file(store->path()) + *read_file(store->path() + "-wal");
    return bytes.find(kErasedText) != std::string::npos;
  }

  void check_content() const {
    Connection db(store->path(), Connection::Access::read_only);
    CHECK(db.value<std::string>("PRAGMA integrity_check") == "ok");
    for (const char* sql : {"SELECT k, v FROM plain NOT INDEXED", "SELECT k, v FROM clustered"}) {
      std::map<int, std::string> found;
      for (Statement row = db.query(sql); row.next();) {
        found[row.get<int>(0)] = row.get<std::string>(1);
      }
      CHECK((found == rows));
    }
  }

  test::TempDir dir;
  std::unique_ptr<Store> store = *Store::open({.data_dir = dir.path()});
  std::mt19937 random{1};
  std::map<int, std::string> rows;
};

TEST_CASE("wiping removes what is left even without a free page or a WAL") {
  ChurnedDatabase data;
  data.churn(100, true);
  data.delete_secrets();
  data.release_pages(0);
  data.store->shrink_files();
  REQUIRE(size_of_file(data.store->path() + "-wal") == 0);
  REQUIRE(data.has_secret());

  Wiper wiper(*data.store);
  while (wiper.step() != Wiper::Progress::done) {
  }
  CHECK_FALSE(data.has_secret());
  data.check_content();
}

TEST_CASE("wiping follows the pages that are written or moved meanwhile") {
  ChurnedDatabase data;
  data.churn(100, true);
  data.delete_secrets();

  Wiper wiper(*data.store);
  int steps = 0;
  for (; wiper.step() != Wiper::Progress::done; ++steps) {
    data.release_pages(100);
    data.churn(1, false);
    data.store->shrink_files();
  }
  CHECK(steps > 3);
  CHECK_FALSE(data.has_secret());
  data.churn(20, false);
  CHECK_FALSE(data.has_secret());
  data.check_content();
}

TEST_CASE("wiping waits for a reader, who goes on seeing what it saw") {
  ChurnedDatabase data;
  data.churn(5, true);
  Connection reader(data.store->path(), Connection::Access::read_only);
  reader.execute("BEGIN");
  const auto read = [&] { return reader.values<std::string>("SELECT v FROM clustered"); };
  const std::vector<std::string> before = read();
  data.delete_secrets();

  Wiper wiper(*data.store);
  CHECK(wiper.step() == Wiper::Progress::blocked);
  data.churn(2, false);
  CHECK(wiper.step() == Wiper::Progress::blocked);
  CHECK((read() == before));

  reader.execute("ROLLBACK");
  while (wiper.step() != Wiper::Progress::done) {
  }
  CHECK_FALSE(data.has_secret());
  data.check_content();
}

}  // namespace
}  // namespace ukebako::store
