#include "upkeep/retention.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "store/retention.h"

namespace ukebako::upkeep {
namespace {

using store::Connection;
using store::Dated;

constexpr Duration kActivityKept = 366 * 24h;
constexpr Duration kMissedDeliveriesKept = 90 * 24h;  // of sources that no longer catch up

constexpr int kUnusedPagesKept = 64;  // new events would take these at once

// SQLite searches all unused pages for each one that it releases, so they must not pile up.
constexpr int kUnusedPagesWhilePruning = 8192;

class Pruning {
 public:
  Pruning(store::Store& store, std::optional<Time> now, std::stop_token stop)
      : store_(store), now_(now), stop_(std::move(stop)) {}

  void events(EventStatus status, std::optional<Duration> kept_for) {
    if (!now_ || !kept_for) return;
    const store::Expiry expiry{status, *now_ - *kept_for};
    std::int64_t removed = 0;
    for (std::optional<EventNumber> after = 0; after && !stop_.stop_requested();) {
      const auto found =
          store_.read([&](Connection& db) { return find_expired_events(db, expiry, *after); });
      after = found.resume_after;
      if (found.numbers.empty()) continue;
      removed += store_.write_or_throw(
          [&](Connection& db) { return remove_expired_events(db, expiry, found); }, found.bytes);
      release_pages(kUnusedPagesWhilePruning);
    }
    if (removed > 0) log::debug("Pruned {} that {}.", counted(removed, "event"), name_of(status));
  }

  void rows(Dated kind, std::optional<Duration> kept_for) {
    if (!now_ || !kept_for) return;
    const Time before = *now_ - *kept_for;
    repeat([&](Connection& db) { return has_dated_rows(db, kind, before); },
           [&](Connection& db) { remove_some_dated_rows(db, kind, before); });
  }

  void unused_pages() {
    release_pages(kUnusedPagesKept);
    if (has_released_pages_) store_.shrink_files();
  }

 private:
  // Does nothing unless more than `tolerated` are unused.
  void release_pages(int tolerated) {
    if (store_.read([](Connection& db) { return store::unused_pages(db); }) <= tolerated) return;
    repeat([](Connection& db) { return store::unused_pages(db) > kUnusedPagesKept; },
           [](Connection& db) { store::release_some_unused_pages(db); });
    has_released_pages_ = true;
  }

  // Asks a reader first, so that an idle server writes nothing.
  void repeat(FunctionRef<bool(Connection&)> has_work, FunctionRef<void(Connection&)> do_some) {
    while (!stop_.stop_requested() && store_.read(has_work)) store_.write_or_throw(do_some);
  }

  store::Store& store_;
  const std::optional<Time> now_;
  const std::stop_token stop_;
  bool has_released_pages_ = false;
};

}  // namespace

void prune(store::Store& store, const config::Retention& retention, std::optional<Time> now,
           const std::stop_token& stop) {
  Pruning pruning(store, now, stop);
  pruning.events(EventStatus::succeeded, retention.succeeded);
  pruning.events(EventStatus::failed, retention.failed);
  pruning.rows(Dated::tombstones, retention.ids);
  pruning.rows(Dated::nonces, retention.ids);
  pruning.rows(Dated::cached_values, 0ms);
  pruning.rows(Dated::activity, kActivityKept);
  pruning.rows(Dated::missed_deliveries, kMissedDeliveriesKept);
  pruning.rows(Dated::audit_log, retention.audit);
  pruning.unused_pages();
}

Duration pruning_interval(const config::Retention& retention) {
  const Duration shortest = std::min({retention.succeeded.value_or(Duration::max()),
                                      retention.failed.value_or(Duration::max()),
                                      retention.audit.value_or(Duration::max())});
  return std::clamp<Duration>(shortest / 10, 1s, 1min);
}

}  // namespace ukebako::upkeep
