// Routing, retries, holds, and clocks that jump.
#include <catch2/catch.hpp>
#include <set>

#include "model/health.h"
#include "worker/rig.h"

namespace ukebako::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Rig, "An event goes to each destination that wants it, or says why to none") {
  configure(destination("deploy", "types = ['push']\nwhen = { '/ref' = ['main', 'v*'] }") +
            destination("log", "types = ['p*']\nwhen = { 'header:x-team' = 'blue' }"));
  receive({.envelope = {.type = "push"}, .body = R"({"ref":"v1.2"})"});
  receive({.envelope = {.type = "push"}, .body = R"({"ref":"dev"})"});
  receive({.envelope = {.type = "issues"}});
  worker->drain();
  CHECK(ask("SELECT event || destination FROM deliveries ORDER BY 1") == "1deploy 1log 2log");
  CHECK(status(3) == "succeeded");
  CHECK_THAT(ask("SELECT note FROM webhook_events WHERE id = 3"),
             Contains(R"(deploy takes the type "push", and this one is "issues")"));

  configure(destination("deploy", "when = { '/ref' = '*' }"));
  receive();
  worker->drain();
  CHECK(ask("SELECT note FROM webhook_events WHERE id = 4") ==
        R"(No destination wanted it: deploy needs /ref to be "*", and it is missing.)");
}

TEST_CASE_METHOD(Rig, "An event is finished only when all of its deliveries are") {
  configure(destination("a", "retry = []") + destination("b", "retry = ['1m']"));
  always(kAgain);
  receive();
  worker->drain();
  CHECK(fates() == "exhausted pending");
  CHECK(status(1) == "processing");
  always(kOk);
  pass(70s, 10s);
  CHECK(fates() == "exhausted succeeded");
  CHECK(status(1) == "failed");
}

TEST_CASE("A first message id depends on the event and the destination, not on the database") {
  const auto ids = [](std::size_t earlier, IdOrigin origin) {
    Rig rig;
    rig.configure(destination("a") + destination("b"));
    rig.receive_many(earlier);
    const EventNumber event = rig.receive({.envelope = {.id = "evt.1", .id_origin = origin}});
    rig.worker->drain();
    return rig.ask("SELECT message_id FROM deliveries WHERE event = ? ORDER BY destination", event);
  };
  const std::string both = ids(0, IdOrigin::sender);
  CHECK_THAT(both, Catch::Matches("msg_[0-9a-f]{32} msg_[0-9a-f]{32}"));
  CHECK(split(both, ' ')[0] != split(both, ' ')[1]);
  CHECK(ids(3, IdOrigin::sender) == both);
  CHECK(ids(0, IdOrigin::random) != ids(0, IdOrigin::random));
}

TEST_CASE_METHOD(Rig, "The default schedule makes ten attempts in 75 hours, through restarts") {
  configure(destination("app"));
  always(ailing(GENERATE(Symptom::erring, Symptom::down)));
  receive();
  worker->drain();
  std::set<Duration> jitters;
  for (const Duration wait : std::vector<Duration>{5s, 5min, 30min, 2h, 5h, 10h, 14h, 20h, 24h}) {
    const std::size_t before = calls().size();
    jitters.insert(Duration(std::stoll(ask("SELECT wait_ms FROM deliveries"))) - wait);
    restart();
    pass(wait - 1ms, wait - 1ms);
    REQUIRE(calls().size() == before);
    pass(wait / 10 + 1ms, wait / 10 + 1ms);
    REQUIRE(calls().size() == before + 1);
    CHECK(calls().back().message_id == calls().front().message_id);
  }
  CHECK(jitters.size() > 1);
  CHECK(fates() == "exhausted");
  CHECK(notices() == "delivery.failed");
  CHECK_THAT(notice("message"), Contains("10 attempts") && Contains("ukebako retry 1"));
}

TEST_CASE_METHOD(Rig, "After an outage of 48 hours, all of 1,000 events arrive") {
  configure(destination("app", "retry = ['5s', '5m', '30m']"));
  always(ailing(GENERATE(Symptom::unreachable, Symptom::down, Symptom::erring)));
  for (int i = 0; i < 100; ++i) {
    receive_many(10);
    pass(30min, 5min);
  }
  CHECK(state() == DestinationState::held);
  CHECK(notices() == "destination.down");
  CHECK(calls().size() < 650);  // a probe every five minutes
  CHECK(count("pending") == "1000");

  const std::size_t failures = calls().size();
  always(kOk);
  pass(kLongestProbeWait, kLongestProbeWait);
  CHECK(count("succeeded") == "1000");
  CHECK(calls().size() == failures + 1000);
  CHECK(state() == DestinationState::active);
  CHECK(notices() == "destination.down destination.recovered");
}

TEST_CASE_METHOD(Rig,
                 "A lone event holds a destination that cannot be reached, until it is disabled") {
  configure(destination("app"));
  always(ailing(Symptom::unreachable));
  receive();
  pass(kDisableAfter, 1h);
  CHECK(state() == DestinationState::held);
  pass(3h, 1h);
  CHECK(state() == DestinationState::disabled);
  CHECK(notices() == "destination.down destination.disabled");

  always(kOk);
  pass(24h, 12h);
  CHECK(fates() == "pending");
  REQUIRE(worker->resume("app"));
  worker->drain();
  CHECK(fates() == "succeeded");
}

TEST_CASE_METHOD(Rig, "Bad events that fail again and again do not hold a healthy destination") {
  configure(destination("app", "retry = ['1s', '1s', '1s', '1s', '1s', '1s', '1s']"));
  const Outcome bad = ailing(GENERATE(Symptom::erring, Symptom::down));
  answer = [&](const auto& attempt) { return attempt.event.number % 2 == 0 ? bad : kOk; };
  receive_many(12);
  pass(20s);
  CHECK(count("succeeded") == "6");
  CHECK(count("failed") == "6");
  CHECK(notices() == "delivery.failed");
}

TEST_CASE_METHOD(Rig, "A good event behind a burst of bad ones ends the hold at the next probe") {
  configure(destination("app"));
  answer = [](const auto& attempt) {
    return attempt.event.number <= 50 ? ailing(Symptom::erring) : kOk;
  };
  receive_many(50);
  worker->drain();
  REQUIRE(state() == DestinationState::held);
  const EventNumber good = receive();
  pass(1s);
  CHECK(status(good) == "succeeded");
}

TEST_CASE_METHOD(Rig, "A reload probes a held destination at once") {
  configure(destination("app"));
  always(ailing(Symptom::unreachable));
  receive_many(3);
  pass(1h, 10min);
  always(kOk);
  configure(destination("app"));
  worker->drain();
  CHECK(count("succeeded") == "3");
}

TEST_CASE_METHOD(Rig, "410 disables a destination, and its events wait without using a try") {
  configure(destination("app", "retry = []") + destination("other", "types = ['x']"));
  always(ailing(Symptom::gone));
  receive_many(3);
  pass(1h, 1h);
  restart();
  pass(1h, 1h);
  CHECK(attempted() == Events{1});
  CHECK_THAT(worker->status("app").reason, Contains("asked us to stop"));
  CHECK(notices() == "destination.disabled");
  always(kOk);
  REQUIRE(worker->resume("app"));
  worker->drain();
  CHECK(attempted() == Events{1, 1, 2, 3});
}

TEST_CASE_METHOD(Rig, "429 slows the whole destination, and costs one try however long it lasts") {
  configure(destination("app", "retry = ['1s']\nconcurrency = 8"));
  always(ailing(Symptom::throttled, 30s));
  receive_many(3);
  pass(29s);
  CHECK(calls().size() == 1);
  CHECK_THAT(worker->status("app").reason, Contains("slow down"));
  pass(271s);
  CHECK(calls().size() == 11);
  CHECK(ask("SELECT sum(tries) FROM deliveries") == "1");
  always(kOk);
  pass(35s);
  CHECK(count("succeeded") == "3");
  CHECK(worker->status("app").reason.empty());
}

TEST_CASE_METHOD(Rig, "Retry-After is honoured up to its cap") {
  configure(destination("app"));
  only(1, ailing(Symptom::down, 30 * 24h));
  receive_many(2);
  pass(kLongestRetryAfter - 1min, 1min);
  CHECK(attempted() == Events{1});
  pass(8min, 1min);
  CHECK(attempted() == Events{1, 2, 1});
}

TEST_CASE_METHOD(Rig, "A success may ask for a pause") {
  configure(destination("app"));
  only(1, {.verdict = Verdict::ok, .retry_after = 3s});
  receive_many(2);
  pass(2s);
  CHECK(attempted() == Events{1});
  pass(1s);
  CHECK(attempted() == Events{1, 2});
}

TEST_CASE_METHOD(Rig, "No period holds more attempts than rate_limit allows") {
  configure(destination("app", "rate_limit = '4/s'"));
  receive_many(20);
  pass(4s, 100ms);
  const std::vector<Call> made = calls();
  REQUIRE(made.size() == 20);
  for (std::size_t i = 4; i < made.size(); ++i) CHECK(made[i].at - made[i - 4].at >= 1s);
}

TEST_CASE_METHOD(Rig, "A jump of the clock leaves a retry's wait as long as it was") {
  configure(destination("app", "retry = ['1h']"));
  only(1, kAgain);
  receive();
  pass(10min, 10min);
  clock.jump(GENERATE(24h, -24h));
  receive();
  pass(49min, 1min);
  CHECK(attempted() == Events{1, 2});
  pass(8min, 1min);
  CHECK(attempted() == Events{1, 2, 1});
}

TEST_CASE_METHOD(Rig, "A jump of the clock neither disables a held destination nor stalls it") {
  configure(destination("app"));
  always(ailing(Symptom::unreachable));
  receive_many(20);
  pass(kDisableAfter - 12h, 12h);
  const std::size_t before = calls().size();
  clock.jump(GENERATE(24h, -24h));
  pass(kLongestProbeWait, 1min);
  CHECK(calls().size() == before + 1);
  CHECK(state() == DestinationState::held);
}

TEST_CASE_METHOD(Rig, "A clock that was set back between two runs stalls nothing") {
  configure(destination("app", "retry = ['1h']"));
  only(1, kAgain);
  receive();
  worker->drain();
  receive();
  clock.jump(-24h);
  restart();
  pass(67min, 1min);
  CHECK(attempted() == Events{1, 2, 1});
}

TEST_CASE_METHOD(Rig, "An interrupted attempt runs again under its id, five times in a row") {
  configure(destination("app", "retry = []"));
  receive();
  for (int run = 0; run < 10; ++run) {
    worker->run_once();
    restart();
  }
  CHECK(calls().size() == 6);
  CHECK(calls().back().message_id == calls().front().message_id);
  CHECK(ask("SELECT DISTINCT outcome FROM attempts") == "interrupted");
  CHECK(fates() == "interrupted");
  CHECK(status(1) == "failed");
}

TEST_CASE_METHOD(Rig, "A record that fails is tried again, and the attempt is not") {
  configure(destination("app"));
  receive();
  break_writes("UPDATE ON attempts");
  pass(5s);
  CHECK(fates() == "processing");
  mend();
  receive();
  pass(1s);
  CHECK(attempted() == Events{1, 2});
  CHECK(fates() == "succeeded succeeded");
}

TEST_CASE_METHOD(Rig, "A destination that throws fails that attempt alone") {
  configure(destination("app"));
  answer = [](const auto& attempt) {
    if (attempt.event.number == 1) throw std::runtime_error("out of luck");
    return kOk;
  };
  receive_many(2);
  worker->drain();
  CHECK(fates() == "pending succeeded");
  CHECK_THAT(ask("SELECT summary FROM attempts"), Contains("out of luck"));
}

TEST_CASE_METHOD(Rig, "A large body reaches the destination whole") {
  configure(destination("app"));
  const std::string body(kMiB, 'x');
  answer = [&](const auto& attempt) { return attempt.event.request.body == body ? kOk : kBroken; };
  receive({.body = body});
  worker->drain();
  CHECK(fates() == "succeeded");
}

TEST_CASE_METHOD(Rig, "With nothing due, nothing is written") {
  configure("silent_after = '30d'\n" + destination("app", "order = 'arrival'\nretry = ['2h']"));
  always(kAgain);
  receive_many(2);
  worker->drain();
  const auto changes = [&] {
    return **store->write(
        [](store::Connection& db) { return db.value<int>("SELECT total_changes()"); });
  };
  const int before = changes();
  pass(1h, 1min);
  CHECK(changes() == before);
}

}  // namespace
}  // namespace ukebako::test
