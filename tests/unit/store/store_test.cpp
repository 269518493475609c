#include "store/store.h"

#include <array>
#include <catch2/catch.hpp>
#include <future>
#include <latch>

#include "base/crypto.h"
#include "store/event_inserter.h"
#include "store/migrations.h"
#include "store/payloads.h"
#include "store/rejections.h"
#include "support/temp_dir.h"

namespace ukebako::store {
namespace {

struct OpenStore {
  test::TempDir dir;
  std::unique_ptr<Store> store = *Store::open({.data_dir = dir.path()});
  Time now = from_unix_ms(1'790'000'000'000);

  Result<std::vector<InsertResult>> make_batch(std::vector<NewEvent> events,
                                               std::optional<std::string_view> batch = {}) const {
    for (NewEvent& new_event : events) new_event.body_sha256 = sha256(new_event.body);
    const EventBatch event_batch{"s", now, 5min, encode_request({}), std::move(events), batch};
    return store->write([&](Connection& db) { return insert_events(db, event_batch); },
                        WriteKind::intake);
  }

  InsertResult::Kind receive(NewEvent new_event) const {
    return make_batch({std::move(new_event)})->at(0).kind;
  }

  std::string ask(std::string_view sql) const {
    return store->read([&](Connection& db) { return db.value<std::string>(sql).value_or("NULL"); });
  }

  void change(std::string_view sql) const {
    REQUIRE(store->write([&](Connection& db) { db.execute(sql); }));
  }
};

const Quarantine kUnknownType{QuarantineReason::unknown_type, "The type is unknown."};

TEST_CASE_METHOD(OpenStore, "The writer syncs the WAL at every commit") {
  const auto setting = [&](const std::string& name) {
    return **store->write([&](Connection& db) { return db.value<std::string>("PRAGMA " + name); });
  };
  CHECK(setting("journal_mode") == "wal");
  CHECK(setting("synchronous") == "2");
  CHECK(setting("foreign_keys") == "1");
  CHECK(setting("auto_vacuum") == "2");
}

TEST_CASE_METHOD(OpenStore, "A second store on the same folder is refused") {
  CHECK_THAT(Store::open({.data_dir = dir.path()}).error().message,
             Catch::Contains("already running"));
}

TEST_CASE_METHOD(OpenStore, "A job that throws is undone alone") {
  const WriteKind kind = GENERATE(WriteKind::intake, WriteKind::work);
  constexpr int kJobs = 40;
  std::latch ready(kJobs);
  std::vector<std::future<bool>> results;
  results.reserve(kJobs);
  for (int i = 0; i < kJobs; ++i) {
    results.push_back(std::async(std::launch::async, [&, i] {
      ready.arrive_and_wait();
      return static_cast<bool>(store->write(
          [i](Connection& db) {
            db.execute("INSERT INTO tombstones VALUES (?, 's', ?, NULL)", std::to_string(i), i);
            if (i % 2 == 1) throw std::runtime_error("odd");
          },
          kind));
    }));
  }
  for (int i = 0; i < kJobs; ++i) CHECK(results[i].get() == (i % 2 == 0));
  CHECK(ask("SELECT count(*) || ' ' || sum(received_at % 2) FROM tombstones") == "20 0");
  CHECK_FALSE(store->health().error);
}

TEST_CASE_METHOD(OpenStore, "In a stream of jobs, just those that were told so are stored") {
  const bool is_disk_low = GENERATE(false, true);
  if (is_disk_low) store->set_min_free_space(std::numeric_limits<std::size_t>::max());
  constexpr int kCallers = 8;
  constexpr int kJobs = 400;
  const auto kind_of = [](int job) { return job % 3 == 0 ? WriteKind::work : WriteKind::intake; };
  const auto throws = [](int job) { return job % 7 == 0; };
  std::array<bool, kJobs> was_told{};
  const auto call = [&](int first) {
    for (int job = first; job < kJobs; job += kCallers) {
      const auto insert = [&](Connection& db) {
        db.execute("INSERT INTO tombstones VALUES (?, 's', ?, NULL)", std::to_string(job), job);
        if (throws(job)) throw std::runtime_error("its own");
      };
      was_told.at(job) = static_cast<bool>(store->write(insert, kind_of(job)));
    }
  };
  std::array<std::future<void>, kCallers> callers;
  for (int i = 0; i < kCallers; ++i) callers.at(i) = std::async(std::launch::async, call, i);
  for (std::future<void>& caller : callers) caller.get();

  for (int job = 0; job < kJobs; ++job) {
    const bool is_stored = !throws(job) && (!is_disk_low || kind_of(job) == WriteKind::work);
    CHECK(was_told.at(job) == is_stored);
    CHECK(ask("SELECT count(*) FROM tombstones WHERE received_at = " + std::to_string(job)) ==
          (is_stored ? "1" : "0"));
  }
}

TEST_CASE_METHOD(OpenStore, "A full database refuses events, and takes them once there is room") {
  const std::string body(kMiB, 'x');
  change("PRAGMA max_page_count = 1");
  CHECK_THAT(make_batch({{.envelope = {"a"}, .body = body}}).error().message,
             Catch::Contains("full"));
  change("PRAGMA max_page_count = 100000");
  CHECK(receive({.envelope = {"a"}, .body = body}) == InsertResult::Kind::stored);
  CHECK_FALSE(store->health().error);
}

TEST_CASE_METHOD(OpenStore, "Below the floor of free space, events are refused and work goes on") {
  store->set_min_free_space(std::numeric_limits<std::size_t>::max());
  CHECK_THAT(make_batch({{.envelope = {"a"}}}).error().message, Catch::Contains("below the floor"));
  CHECK(store->health().error);
  change("DELETE FROM tombstones");
  store->set_min_free_space(0);
  CHECK_FALSE(store->health().error);
}

TEST_CASE_METHOD(OpenStore, "A read that runs past its limit is ended") {
  const auto endless = [](Connection& db) {
    return db.value<int>(
        "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) "
        "SELECT count(*) FROM n");
  };
  CHECK_THROWS(store->read(endless, 0ms));
  CHECK(ask("SELECT 1") == "1");
}

TEST_CASE_METHOD(OpenStore, "A request comes back byte for byte") {
  const Request request{"POST", "/a%20b", "x=", {{"X-Odd", "\xE9\"\\"}, {"x-odd", ""}}, "", {9}};
  const std::string body("\0\xFF", 2);
  const EventBatch event_batch{"s", now, {}, encode_request(request), {{{"a"}, {}, body}}};
  REQUIRE(store->write([&](Connection& db) { insert_events(db, event_batch); }));
  const Request loaded = store->read([](Connection& db) { return load_event(db, 1); })->request;
  CHECK(loaded.target_with("k") == "/a%20b?x=k");
  CHECK(loaded.headers == request.headers);
  CHECK(loaded.body == body);
}

TEST_CASE_METHOD(OpenStore, "Duplicates are counted, and a few that differ are kept") {
  CHECK(receive({.envelope = {"a"}, .body = "first"}) == InsertResult::Kind::stored);
  CHECK(receive({.envelope = {"a"}, .body = "first"}) == InsertResult::Kind::duplicate);
  CHECK(ask("SELECT count(*) FROM variants") == "0");
  for (int i = 0; i < 30; ++i) receive({.envelope = {"a"}, .body = std::to_string(i / 2)});
  CHECK(ask("SELECT count(*) FROM variants") == "10");
  CHECK(ask("SELECT duplicates || body FROM webhook_events, payloads") == "31first");
  CHECK(make_batch({{.envelope = {"b"}}})->at(0).event == 2);
}

TEST_CASE_METHOD(OpenStore, "The id of a deleted event is still a duplicate") {
  receive({.envelope = {"a"}});
  change("DELETE FROM webhook_events");
  CHECK(receive({.envelope = {"a"}}) == InsertResult::Kind::duplicate);
  CHECK(ask("SELECT count(*) FROM webhook_events") == "0");
}

TEST_CASE_METHOD(OpenStore, "An id is a duplicate while its source is being renamed") {
  receive({.envelope = {"a"}});
  const EventBatch resent{.source = "new", .events = {{{"a"}}}, .former_source = "s"};
  const auto results = store->write([&](Connection& db) { return insert_events(db, resent); });
  CHECK(results->at(0).kind == InsertResult::Kind::duplicate);
}

TEST_CASE_METHOD(OpenStore, "Another body corrects a quarantined event, and the first stays") {
  receive({{"a"}, kUnknownType, "bad"});
  CHECK(receive({{"a"}, kUnknownType, "bad"}) == InsertResult::Kind::duplicate);
  CHECK(receive({{"a"}, kUnknownType, "worse"}) == InsertResult::Kind::corrected);
  CHECK(receive({{"a"}, kUnknownType, "bad"}) == InsertResult::Kind::duplicate);
  CHECK(receive({{.id = "a", .type = "t"}, {}, "good"}) == InsertResult::Kind::corrected);
  CHECK(ask("SELECT processing_status || event_type || body FROM webhook_events, payloads") ==
        "pendingtgood");
  CHECK(ask("SELECT group_concat(body) FROM (SELECT body FROM variants ORDER BY id)") ==
        "bad,worse");
}

TEST_CASE_METHOD(OpenStore, "Of many corrections, the first ten bodies and the newest are kept") {
  for (int i = 0; i < 300; ++i) receive({{"a"}, kUnknownType, std::to_string(i)});
  CHECK(receive({{"a"}, {}, "good"}) == InsertResult::Kind::corrected);
  CHECK(ask("SELECT group_concat(body, '') FROM (SELECT body FROM variants ORDER BY id)") ==
        "0123456789");
  CHECK(ask("SELECT count(*) FROM history") == "11");
  CHECK(ask("SELECT duplicates || processing_status || body FROM webhook_events, payloads") ==
        "290pendinggood");
}

TEST_CASE_METHOD(OpenStore,
                 "An event that was deleted in quarantine leaves its id to another body") {
  receive({{"a"}, kUnknownType, "bad"});
  change("DELETE FROM webhook_events");
  CHECK(receive({{"a"}, kUnknownType, "bad"}) == InsertResult::Kind::duplicate);
  CHECK(receive({{"a"}, {}, "good"}) == InsertResult::Kind::stored);
  CHECK(receive({{"a"}, {}, "good"}) == InsertResult::Kind::duplicate);
  change("DELETE FROM webhook_events");
  CHECK(receive({{"a"}, {}, "good"}) == InsertResult::Kind::duplicate);
  CHECK(receive({{"a"}, {}, "third"}) == InsertResult::Kind::duplicate);
}

TEST_CASE_METHOD(OpenStore, "Whether events can be stored is answered without the writer") {
  std::latch started(1);
  std::latch answered(1);
  auto job = std::async(std::launch::async, [&] {
    return store->write([&](Connection& /*db*/) {
      started.count_down();
      answered.wait();
    });
  });
  started.wait();
  CHECK(store->can_store_events());
  answered.count_down();
  CHECK(job.get());
}

TEST_CASE_METHOD(OpenStore, "The same content is a retry only within the window") {
  const NewEvent alert{{"hash", IdOrigin::content}, {}, "down"};
  CHECK(receive(alert) == InsertResult::Kind::stored);
  now += 4min;
  CHECK(receive(alert) == InsertResult::Kind::duplicate);
  change("DELETE FROM webhook_events");
  CHECK(receive(alert) == InsertResult::Kind::duplicate);
  now += 2min;
  CHECK(receive(alert) == InsertResult::Kind::stored);
}

TEST_CASE_METHOD(OpenStore, "A batch is stored once, and goes with its last event") {
  const std::vector<NewEvent> elements = {{{"a"}, kUnknownType, "1"}, {{"a"}, {}, "2"}, {{"b"}}};
  REQUIRE(make_batch(elements, "whole"));
  REQUIRE(make_batch(elements, "whole"));
  CHECK(ask("SELECT group_concat(body) FROM batches") == "whole");
  change("DELETE FROM webhook_events WHERE event_id = 'a'");
  CHECK(ask("SELECT count(*) FROM batches") == "1");
  change("DELETE FROM webhook_events");
  CHECK(ask("SELECT count(*) FROM batches") == "0");
}

TEST_CASE_METHOD(OpenStore, "One source's rejections are bounded and push out no other's") {
  std::vector<RejectionTotal> totals{{"real", "bad_signature", 1, 401, now}};
  for (int i = 0; i < 1100; ++i) totals.push_back({"", "unknown_path", 1, 404, now + i * 1min});
  REQUIRE(store->write([&](Connection& db) { record_rejections(db, totals); }));
  CHECK(ask("SELECT count(*) || ' ' || sum(source = 'real') FROM rejections") == "1001 1");
}

// Formats --------------------------------------------------------------------------------------

const Format kFirstFormat{"CREATE TABLE t (a TEXT) STRICT; INSERT INTO t VALUES ('kept');"};
const Format kThirdFormat{"CREATE TABLE t (a TEXT, b TEXT) STRICT; CREATE INDEX i ON t (b);",
                          {"ALTER TABLE t ADD COLUMN b TEXT", "CREATE INDEX i ON t (b)"}};

std::vector<std::string> structure_of(Connection& db) {
  return db.values<std::string>("SELECT sql FROM sqlite_schema ORDER BY name");
}

TEST_CASE("An older database is copied, and migrated to the structure of a new one") {
  const test::TempDir dir;
  REQUIRE(open_for_writing(dir.path("old"), kFirstFormat));
  const auto migrated = *open_for_writing(dir.path("old"), kThirdFormat);
  const auto fresh = *open_for_writing(dir.path("new"), kThirdFormat);
  CHECK(structure_of(*migrated) == structure_of(*fresh));
  CHECK(migrated->value<std::string>("SELECT a FROM t") == "kept");
  CHECK(*check_format(dir.path("old"), kThirdFormat) == 3);
  CHECK(*check_format(dir.path("old.v1"), kThirdFormat) == 1);
}

TEST_CASE("A migration that fails half way changes nothing") {
  const test::TempDir dir;
  REQUIRE(open_for_writing(dir.path("db"), kFirstFormat));
  CHECK_FALSE(open_for_writing(dir.path("db"), {"", {"DELETE FROM t", "NOT SQL"}}));
  const auto db = *open_for_writing(dir.path("db"), kFirstFormat);
  CHECK(db->value<std::string>("SELECT a FROM t") == "kept");
}

TEST_CASE("A newer or foreign file is refused untouched") {
  const test::TempDir dir;
  REQUIRE(open_for_writing(dir.path("newer"), kThirdFormat));
  Connection(dir.path("foreign"), Connection::Access::read_write).execute("CREATE TABLE t (a)");
  dir.write("text", std::string(5000, 'x'));

  const auto [name, words] =
      GENERATE(table<std::string, std::string>({{"newer", "format version 3"},
                                                {"foreign", "not a database of ukebako"},
                                                {"text", "not a database"}}));
  const std::string before = *read_file(dir.path(name));
  CHECK_THAT(open_for_writing(dir.path(name)).error().message, Catch::Contains(words));
  CHECK(*read_file(dir.path(name)) == before);
}

}  // namespace
}  // namespace ukebako::store
