#include "upkeep/upkeep.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <list>
#include <map>
#include <stop_token>

#include "base/log.h"
#include "base/loop.h"
#include "net/identity.h"
#include "upkeep/backup.h"
#include "upkeep/concerns.h"
#include "upkeep/retention.h"

namespace ukebako::upkeep {
namespace {

using ConfigSnapshot = std::shared_ptr<const config::Config>;

constexpr Duration kUpkeepTick = 1s;
constexpr Duration kWatchInterval = 10s;
constexpr Duration kReminderInterval = 24h;
constexpr Duration kLongestBackupRetry = 1h;

// Work that is due after a rest, and at once after a reload.
class Chore {
 public:
  // Returns the rest. `is_new` says that it has not seen this configuration.
  using Work = std::function<Duration(const config::Config& config, bool is_new)>;

  Chore(std::string chore_name, Work work) : name(std::move(chore_name)), work_(std::move(work)) {}

  void run_if_due(const ConfigSnapshot& config, const Clock& clock) {
    if (config == seen_ && clock.steady() < due_) return;
    const Duration rest = work_(*config, config != seen_);
    seen_ = config;
    due_ = clock.steady() + rest;
  }

  const std::string name;

 private:
  const Work work_;
  ConfigSnapshot seen_;
  SteadyTime due_;
};

// Raises a notice when a concern begins or turns acute, and daily for as long as it lasts.
class Watch {
 public:
  Watch(store::Store& store, const Clock& clock, Notify notify)
      : store_(store), clock_(clock), notify_(std::move(notify)) {}

  Duration look(const config::Config& config, bool is_new) {
    report(NoticeType::storage_low, "disk",
           concern_about_space(config, store_.health().free_space));
    look_at_certificate("intake", config.intake, is_new);
    look_at_certificate("admin", config.admin, is_new);
    return kWatchInterval;
  }

 private:
  struct Told {
    bool was_acute;
    SteadyTime at;
  };

  // The server reads a certificate only with a configuration, so a renewed file counts from then.
  void look_at_certificate(const std::string& table, const config::Port& port, bool is_new) {
    if (port.tls_cert.empty()) return;
    if (is_new) {
      const auto identity = net::Identity::load(port.tls_cert, port.tls_key);
      if (identity) expiry_[table] = identity->expires_at();
    }
    if (!expiry_.contains(table)) return;
    report(NoticeType::certificate_expiring, table,
           concern_about_certificate(table, port, expiry_[table], clock_.now()));
  }

  void report(NoticeType type, const std::string& subject, const std::optional<Concern>& concern) {
    if (!concern) {
      told_.erase(subject);
      return;
    }
    const auto told = told_.find(subject);
    if (told != told_.end() && (told->second.was_acute || !concern->is_acute) &&
        clock_.steady() < told->second.at + kReminderInterval) {
      return;
    }
    told_[subject] = {concern->is_acute, clock_.steady()};
    const std::string message = concern->fact + ' ' + concern->remedy;
    log::warning("{}", message);
    // A subject of its own keeps the acute notice from being held back as a repeat.
    notify_({type, concern->is_acute ? subject : subject + " soon", message});
  }

  store::Store& store_;
  const Clock& clock_;
  const Notify notify_;
  std::map<std::string, Time> expiry_;
  std::map<std::string, Told> told_;
};

// The folder is the record of when the last one was made, so restarts change nothing.
Duration wait_for_backup(const config::Backup& settings, Time now) {
  Duration wait = 0ms;
  for (const ScheduledBackup& backup : scheduled_backups(settings)) {
    // Names count in seconds. One from the future was made under a wrong clock.
    if (backup.made_at <= now) wait = backup.made_at + std::max<Duration>(settings.every, 1s) - now;
  }
  return wait;
}

Duration back_up_if_due(const config::Config& config, const Clock& clock, const Notify& notify,
                        const std::stop_token& stop) {
  if (!config.backup) return kLongestBackupRetry;
  if (const Duration wait = wait_for_backup(*config.backup, clock.now()); wait > 0ms) {
    return std::min<Duration>(wait, 1min);  // the wall clock may be set meanwhile
  }
  const auto made = make_scheduled_backup(
      config, clock.now(), [&](const Progress& /*progress*/) { return !stop.stop_requested(); });
  if (made) log::info("Backed up to {}.", *made);
  if (made || stop.stop_requested()) return kUpkeepTick;

  const Duration retry = std::min(config.backup->every, kLongestBackupRetry);
  const std::string message = fmt::format(
      "The scheduled backup failed. {} Older backups are kept, and the next try is in {}.",
      made.error().message, format_duration(retry));
  log::error("{}", message);
  notify({NoticeType::backup_failed, "backup", message});
  return retry;
}

}  // namespace

// Each chore has a thread, so that a long backup or a long pruning delays no notice.
struct Upkeep::Chores {
  const config::Live& live;
  const Clock& clock;
  Watch watch;
  std::stop_source stop;
  std::vector<Chore> all;
  std::list<Loop> loops;
};

Upkeep::Upkeep(const config::Live& live, store::Store& store, const Clock& clock, Notify notify)
    : chores_(new Chores{live, clock, Watch(store, clock, notify)}) {
  const std::stop_token stop = chores_->stop.get_token();
  chores_->all.emplace_back("retention",
                            [&store, &clock, stop](const config::Config& config, bool) {
                              prune(store, config.retention, clock.now(), stop);
                              return pruning_interval(config.retention);
                            });
  chores_->all.emplace_back(
      "backup", [&clock, notify = std::move(notify), stop](const config::Config& config, bool) {
        return back_up_if_due(config, clock, notify, stop);
      });
  chores_->all.emplace_back("watch", std::bind_front(&Watch::look, &chores_->watch));
}

Upkeep::~Upkeep() { chores_->stop.request_stop(); }

void Upkeep::start() {
  for (Chore& chore : chores_->all) {
    chores_->loops.emplace_back(chore.name,
                                [&chore, &live = chores_->live, &clock = chores_->clock] {
                                  chore.run_if_due(live.get(), clock);
                                  return kUpkeepTick;
                                });
  }
}

void Upkeep::run_once() {
  for (Chore& chore : chores_->all) chore.run_if_due(chores_->live.get(), chores_->clock);
}

}  // namespace ukebako::upkeep
