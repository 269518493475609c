#include "worker/scheduler.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "store/triggers.h"
#include "worker/script_calls.h"

namespace ukebako::worker {
namespace {

using store::StoredTrigger;

bool has_script(const config::Config& config) {
  return std::ranges::any_of(config.destinations, [&](const auto& entry) {
    return find_script(config, entry.first) != nullptr;
  });
}

// A trigger whose schedule stays the same keeps its time, so a reload neither delays nor drops it.
struct TriggerEdits {
  TriggerEdits(store::Connection& db, const config::Config& config, Time now) {
    std::set<std::pair<std::string, std::string>> unchanged;
    for (const StoredTrigger& trigger : store::load_triggers(db)) {
      if (!trigger.is_configured) continue;
      const config::ScriptKind* script = find_script(config, trigger.destination);
      if (script == nullptr || !script->triggers.contains(trigger.id)) {
        to_delete.push_back(trigger);
      } else if (trigger.schedule == script->triggers.at(trigger.id) &&
                 (trigger.time_zone == config.time_zone.name() || !follows_time_zone(trigger))) {
        unchanged.emplace(trigger.destination, trigger.id);
      }
    }
    for (const auto& [name, destination] : config.destinations) {
      const config::ScriptKind* script = find_script(config, name);
      if (script == nullptr) continue;
      for (const auto& [function, schedule] : script->triggers) {
        if (unchanged.contains({name, function})) continue;
        const Trigger trigger{.id = function,
                              .function = function,
                              .is_configured = true,
                              .schedule = schedule,
                              .time_zone = config.time_zone.name()};
        to_save.emplace_back(name, started(trigger, now));
      }
    }
  }

  std::vector<StoredTrigger> to_delete;
  std::vector<std::pair<std::string, Trigger>> to_save;  // with their destinations
};

bool follow_configuration(store::Store& store, const config::Config& config, Time now) {
  const auto edits =
      store.read([&](store::Connection& db) { return TriggerEdits(db, config, now); });
  if (edits.to_delete.empty() && edits.to_save.empty()) return false;
  store.write_or_throw([&](store::Connection& db) {
    for (const auto& trigger : edits.to_delete) {
      store::delete_trigger(db, trigger.destination, trigger.id);
    }
    for (const auto& [name, trigger] : edits.to_save) store::save_trigger(db, name, trigger);
  });
  return true;
}

// The triggers of a destination that has left the configuration wait for its return.
std::vector<StoredTrigger> triggers_in_force(store::Connection& db, const config::Config& config) {
  std::vector<StoredTrigger> triggers = store::load_triggers(db);
  std::erase_if(triggers, [&](const StoredTrigger& trigger) {
    return find_script(config, trigger.destination) == nullptr;
  });
  return triggers;
}

// A trigger waits for its own run to end, which may well delete it.
bool can_fire(const StoredTrigger& trigger, Time now) {
  return trigger.due_at && *trigger.due_at <= now &&
         trigger.last_status != DeliveryStatus::processing;
}

// It started afresh under a clock that was far behind, as after a boot. What it has fired for
// before that was not missed.
bool has_clock_returned(const StoredTrigger& trigger, Time now) {
  return trigger.due_at && trigger.due_at <= trigger.fired_at && trigger.fired_at <= now;
}

// A firing that has not started yet stands for later times too, so a pause leaves no backlog.
void fire(store::Connection& db, const StoredTrigger& trigger, Time now) {
  if (trigger.last_status != DeliveryStatus::pending || trigger.last_attempts > 0) {
    store::record_firing(db, trigger, store_firing(db, trigger.destination, trigger, now), now);
  }
  store::save_trigger(db, trigger.destination, advanced(trigger, now));
}

}  // namespace

bool Scheduler::run_once() {
  next_due_at_.reset();
  const auto live = context_.live.get();
  if (followed_.lock() == live && !has_script(*live)) return false;

  const Dispatcher::ConfigLock in_force = dispatcher_.lock_configuration();
  const config::Config& config = *in_force.config;
  const Time now = context_.clock.now();
  bool has_changed = false;
  if (followed_.lock() != in_force.config) {
    has_changed = follow_configuration(context_.store, config, now);
    followed_ = in_force.config;
  }

  // A reader is asked first, so that nothing is written between firings.
  bool has_work = false;
  for (const StoredTrigger& trigger :
       context_.store.read([&](store::Connection& db) { return triggers_in_force(db, config); })) {
    has_work |= can_fire(trigger, now) || is_ahead_of_clock(trigger, now);
    if (trigger.due_at > now && (!next_due_at_ || trigger.due_at < next_due_at_)) {
      next_due_at_ = trigger.due_at;
    }
  }
  if (!has_work) return has_changed;

  const auto destinations = context_.store.write_or_throw([&](store::Connection& db) {
    std::set<std::string> fired;
    for (const StoredTrigger& trigger : triggers_in_force(db, config)) {
      if (is_ahead_of_clock(trigger, now)) {
        store::save_trigger(db, trigger.destination, started(trigger, now));
      } else if (has_clock_returned(trigger, now)) {
        store::save_trigger(db, trigger.destination, started(trigger, trigger.fired_at.value()));
      } else if (can_fire(trigger, now)) {
        fire(db, trigger, now);
        fired.insert(trigger.destination);
      }
    }
    return fired;
  });
  for (const std::string& name : destinations) dispatcher_.wake(name);
  return true;
}

Duration Scheduler::time_to_next(Duration longest) const {
  return next_due_at_ ? std::clamp(*next_due_at_ - context_.clock.now(), 1ms, longest) : longest;
}

}  // namespace ukebako::worker
