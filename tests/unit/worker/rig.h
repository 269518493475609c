// A worker on a real database and a real configuration file, with a clock that the test moves and
// a fake in place of every destination. The fake is safe from any thread; the rest is for one.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/crypto.h"
#include "base/log.h"
#include "base/text.h"
#include "store/event_inserter.h"
#include "store/payloads.h"
#include "store/sheets.h"
#include "support/good_config.h"
#include "support/manual_clock.h"
#include "support/temp_dir.h"
#include "worker/worker.h"

namespace ukebako::test {

inline const Outcome kOk{Verdict::ok, "It worked."};
inline const Outcome kAgain{Verdict::retry, "Exited with status 75."};
inline const Outcome kBroken{Verdict::permanent, "Exited with status 1."};

inline Outcome ailing(FailureKind failure_kind, std::optional<Duration> retry_after = {}) {
  return {.verdict = Verdict::retry,
          .summary = "It did not work.",
          .failure_kind = failure_kind,
          .retry_after = retry_after};
}

// The table of a destination that takes from the source `s`.
inline std::string destination(std::string_view name, std::string_view extra = "",
                               std::string_view from = "s") {
  return fmt::format("[destinations.{}]\nkind = 'command'\nrun = ['true']\nfrom = ['{}']\n{}\n",
                     name, from, extra);
}

struct Call {
  std::string destination;
  EventNumber event;
  std::string message_id;
  SteadyTime at;
};

using Events = std::vector<EventNumber>;

class Rig {
 public:
  Rig() {
    log::configure(log::Level::error, false);
    dir.write("secret", "a secret for tests");
  }

  // `tables` follows the keys of the source `s`. The first call makes the worker.
  void configure(const std::string& tables, const std::string& top = "") {
    const std::string path = dir.write(
        "ukebako.toml",
        fmt::format(
            "data_dir = '.'\ntime_zone = 'UTC'\n{}\n[sources.s]\nprovider = 'envelope'\n"
            "secret = {{ file = 'secret' }}\nentity = '/entity'\nsequence = '/sequence'\n{}",
            top, tables));
    live.set(test::good_config(path));
    worker ? worker->reconfigure() : restart();
  }

  // As after a crash: a result that was not on record is lost.
  void restart() {
    worker.emplace(live, *store, *workbooks, clock,
                   [this](const auto& /*config*/, const auto& settings) {
                     return std::make_unique<Fake>(*this, settings.name);
                   });
  }

  std::vector<store::InsertResult> receive_all(std::vector<store::NewEvent> events) {
    for (store::NewEvent& new_event : events) {
      if (new_event.envelope.id.empty()) new_event.envelope.id = random_uuid();
      if (new_event.body.empty()) new_event.body = "{}";
      new_event.body_sha256 = sha256(new_event.body);
    }
    const store::EventBatch event_batch{
        "s", clock.now(), 0ms, store::encode_request({.headers = {{"X-Team", "blue"}}}), events};
    auto results = *store->write([&](auto& db) { return store::insert_events(db, event_batch); });
    worker->wake();
    return results;
  }

  EventNumber receive(store::NewEvent new_event = {}) {
    return receive_all({std::move(new_event)}).at(0).event.value();
  }

  EventNumber receive(const std::string& entity, std::optional<std::int64_t> sequence = {}) {
    return receive({.envelope = {.entity = entity, .sequence = sequence}});
  }

  void receive_many(std::size_t count) { receive_all(std::vector<store::NewEvent>(count)); }

  // Lets time pass, and does whatever comes due on the way.
  void pass(Duration span, Duration stride = 1s) {
    worker->drain();
    for (; span > 0ms; span -= stride) {
      clock.advance(stride);
      worker->drain();
    }
  }

  void always(const Outcome& outcome) {
    answer = [outcome](const destinations::Attempt& /*attempt*/) { return outcome; };
  }

  // The named event gets `outcome`, and all others succeed.
  void only(EventNumber event, const Outcome& outcome) {
    answer = [=](const auto& attempt) { return attempt.event.number == event ? outcome : kOk; };
  }

  std::vector<Call> calls() const {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

  Events attempted() const {
    Events events;
    for (const Call& call : calls()) events.push_back(call.event);
    return events;
  }

  // The first column of every row, with spaces between.
  template <typename... Args>
  std::string ask(std::string_view sql, const Args&... arguments) const {
    const auto rows = [&](store::Connection& db) {
      return db.values<std::string>(sql, arguments...);
    };
    return join(store->read(rows), " ");
  }

  void change(const std::string& sql) const {
    const Result<> done = store->write([&](store::Connection& db) { db.execute_script(sql); });
    if (!done) throw std::runtime_error(done.error().message);
  }

  // Makes such writes fail, as in "UPDATE ON attempts", until mend().
  void break_writes(const std::string& which) const {
    change("CREATE TEMP TRIGGER broken BEFORE " + which + " BEGIN SELECT RAISE(ABORT, 'no'); END");
  }
  void mend() const { change("DROP TRIGGER broken"); }

  std::string status(EventNumber event) const {
    return ask("SELECT processing_status FROM webhook_events WHERE id = ?", event);
  }

  // For each delivery, why it ended or else its status.
  std::string fates() const {
    return ask("SELECT coalesce(reason, status) FROM deliveries ORDER BY event, destination");
  }

  std::string count(std::string_view delivery_status) const {
    return ask("SELECT count(*) FROM deliveries WHERE status = ?", delivery_status);
  }

  std::string notices() const {
    return ask("SELECT event_type FROM webhook_events WHERE source = 'ukebako' ORDER BY id");
  }

  // A member of the latest notice's `data`.
  std::string notice(const std::string& member) const {
    return ask(R"(SELECT CAST(body AS TEXT) ->> ? FROM webhook_events JOIN payloads ON event = id
                  WHERE source = 'ukebako' ORDER BY id DESC LIMIT 1)",
               "$.data." + member);
  }

  DestinationState state(const std::string& name = "app") const {
    return worker->status(name).state;
  }

  std::function<Outcome(const destinations::Attempt&)> answer = [](const auto&) { return kOk; };
  std::function<std::optional<Outcome>()> answer_get = [] { return std::nullopt; };
  TempDir dir;
  ManualClock clock;
  config::LiveConfig live{nullptr};
  std::unique_ptr<store::Store> store = *store::Store::open({.data_dir = dir.path()});
  std::unique_ptr<Workbooks> workbooks = store::make_workbooks(store->readers());

 private:
  struct Fake : destinations::Destination {
    Fake(Rig& home, std::string own_name) : rig(home), name(std::move(own_name)) {}

    Outcome attempt(const destinations::Attempt& attempt) override {
      {
        const std::lock_guard lock(rig.mutex_);
        rig.calls_.push_back({name, attempt.event.number, attempt.message_id, rig.clock.steady()});
      }
      return rig.answer(attempt);
    }

    std::optional<Outcome> get(const config::Source& /*source*/,
                               const Request& /*request*/) override {
      return rig.answer_get();
    }

    Rig& rig;
    std::string name;
  };

  mutable std::mutex mutex_;
  std::vector<Call> calls_;  // guarded by mutex_

 public:
  std::optional<worker::Worker> worker;  // last, so that its threads end first
};

}  // namespace ukebako::test
