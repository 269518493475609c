// When triggers fire, by the injected clock. It starts at 2026-09-21 14:13:20 UTC, a Monday.
#include <catch2/catch.hpp>

#include "store/triggers.h"
#include "worker/rig.h"

namespace ukebako::test {
namespace {

struct TriggerRig : Rig {
  explicit TriggerRig(std::string_view triggers, std::string_view extra = "") {
    dir.write("code.gs", "");
    set(triggers, extra);
  }

  void set(std::string_view triggers, std::string_view extra = "", std::string_view name = "app") {
    configure(
        fmt::format("[destinations.{}]\nkind = 'script'\nfrom = ['s']\nfiles = ['code.gs']\n"
                    "triggers = {{ {} }}\n{}\n",
                    name, triggers, extra));
    worker->drain();
  }

  // As the script would.
  void add(Trigger trigger) {
    trigger.id = "1";
    trigger.function = "own";
    trigger = started(trigger, clock.now());
    REQUIRE(store->write([&](auto& db) { store::save_trigger(db, "app", trigger); }));
  }

  void jump(Duration duration) {
    clock.jump(duration);
    worker->drain();
  }

  // The times that the stored firings were due, in UTC.
  std::string firings(const char* pattern = "%H:%M") const {
    return ask(R"(SELECT strftime(?, occurred_at / 1000, 'unixepoch') FROM webhook_events
                  WHERE source = 'ukebako.script' ORDER BY id)",
               pattern);
  }
};

TEST_CASE("triggers: each time fires once, through restarts and reloads") {
  TriggerRig rig("poll = '10m', digest = '30 14 * * *'");
  for (int i = 0; i < 35; ++i) {
    rig.pass(1min, 1min);
    if (i % 2 == 0) rig.restart();
    if (i % 3 == 0) rig.set("poll = '10m', digest = '30 14 * * *'");
  }
  CHECK(rig.firings() == "14:23 14:30 14:33 14:43");
  CHECK(rig.fates() == "succeeded succeeded succeeded succeeded");
}

TEST_CASE("triggers: after downtime one firing stands for all, and the rhythm stays") {
  TriggerRig rig("poll = '10m'");
  rig.clock.advance(3h + 5min);
  rig.restart();
  rig.pass(6min, 1min);
  CHECK(rig.firings() == "14:23 17:23");
}

TEST_CASE("triggers: a firing that cannot be stored is not lost") {
  TriggerRig rig("poll = '10m'");
  rig.break_writes("INSERT ON deliveries");
  rig.clock.advance(10min);
  CHECK_THROWS(rig.worker->drain());
  CHECK(rig.firings().empty());
  rig.mend();
  rig.pass(1min, 1min);
  CHECK(rig.firings() == "14:23");
}

TEST_CASE("triggers: a paused script gets one firing, not a backlog") {
  TriggerRig rig("poll = '1m'");
  REQUIRE(rig.worker->pause("app"));
  rig.pass(30min, 1min);
  REQUIRE(rig.worker->resume("app"));
  rig.worker->drain();
  CHECK(rig.firings() == "14:14");
  rig.pass(1min, 1min);
  CHECK(rig.firings() == "14:14 14:44");
}

TEST_CASE("triggers: a firing that waits for its retry does not hold up the next") {
  TriggerRig rig("poll = '1m'", "retry = ['1h']\norder = 'latest'");
  rig.only(1, kAgain);
  rig.pass(3min, 1min);
  CHECK(rig.fates() == "pending succeeded succeeded");
}

TEST_CASE("triggers: a failure raises a notice") {
  TriggerRig rig("poll = '1m'");
  rig.always(kBroken);
  rig.pass(1min, 1min);
  CHECK(rig.notices() == "delivery.failed");
}

TEST_CASE("triggers: a replay neither overtakes an ordered event nor is overtaken") {
  TriggerRig rig("poll = '1m'", "order = 'latest'");
  rig.pass(2min, 1min);
  REQUIRE(rig.worker->act({ActionKind::replay}, 1));
  rig.worker->drain();
  CHECK(rig.attempted() == Events{1, 2, 1});
  CHECK(rig.ask("SELECT count(*) FROM lane_marks") == "0");
}

TEST_CASE("triggers: a clock that is set") {
  TriggerRig rig("digest = '30 14 * * *'");
  rig.pass(20min, 1min);
  SECTION("back a little fires no time twice") {
    rig.jump(-1h);
    rig.pass(2h, 10min);
    CHECK(rig.firings("%d") == "21");
  }
  SECTION("years ahead and back again does not silence it") {
    rig.jump(24h * 1000);
    rig.jump(-24h * 1000);
    rig.pass(48h, 1h);
    CHECK(rig.firings("%d") == "21 22 22 23");
  }
  SECTION("years behind and right again fires nothing") {
    rig.jump(-24h * 1000);
    rig.jump(24h * 1000);
    rig.pass(24h, 1h);
    CHECK(rig.firings("%d") == "21 22");
  }
}

TEST_CASE("triggers: a duration goes on when the clock is set back") {
  TriggerRig rig("poll = '10m'");
  rig.jump(-1h);
  rig.pass(10min, 1min);
  CHECK(rig.firings() == "13:23");
}

TEST_CASE("triggers: a reload changes, adds and removes them") {
  TriggerRig rig("poll = '10m'");
  rig.pass(5min, 1min);
  rig.set("poll = '20m', digest = '0,20 * * * *'");
  rig.pass(25min, 1min);
  rig.set("");
  rig.pass(2h, 10min);
  CHECK(rig.firings() == "14:20 14:38");
  CHECK(rig.ask("SELECT count(*) FROM script_triggers") == "0");
}

TEST_CASE("triggers: they follow a rename, with their times") {
  TriggerRig rig("poll = '10m'");
  rig.add({.schedule = "15m"});
  rig.pass(5min, 1min);
  rig.set("poll = '10m'", "renamed_from = 'app'", "bot");
  rig.pass(10min, 1min);
  CHECK(rig.firings() == "14:23 14:28");
  CHECK(rig.ask("SELECT destination FROM script_triggers") == "bot bot");
}

TEST_CASE("triggers: a destination that is no script any more gets no firing") {
  TriggerRig rig("poll = '1m'");
  rig.add({.schedule = "5m"});
  REQUIRE(rig.worker->pause("app"));
  rig.pass(1min, 1min);
  rig.configure(destination("app"));
  REQUIRE(rig.worker->resume("app"));
  rig.pass(10min, 1min);
  CHECK(rig.calls().empty());
  CHECK(rig.fates() == "permanent");
}

TEST_CASE("triggers: every second day keeps its hour through daylight saving, and its days") {
  TriggerRig rig("");
  rig.jump(24h * 37);  // to 28 October, and New York's clocks change on 1 November
  rig.add({.schedule = "0 9 * * *", .every = 2, .time_zone = "America/New_York"});
  rig.pass(24h * 6, 1h);
  rig.clock.advance(24h * 4);
  rig.pass(24h * 2, 1h);
  CHECK(rig.firings("%d/%H") == "29/13 31/13 02/14 04/14 08/14");
}

}  // namespace
}  // namespace ukebako::test
