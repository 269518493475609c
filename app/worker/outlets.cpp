#include "worker/outlets.h"

#include <utility>

#include "base/log.h"
#include "store/deliveries.h"
#include "store/destination_state.h"

namespace ukebako::worker {
namespace {

// Whoever restarts or reloads may have mended the cause, so the next probe is not put off.
void hasten_probes(store::Connection& db, const config::Config& config, Time now) {
  for (const auto& entry : config.destinations) {
    store::DestinationRecord record = store::load_destination(db, entry.first);
    if (!record.health.is_reported_down()) continue;
    record.health.not_before.reset();
    if (record.health.probe_at) record.health.probe_at = now;
    store::save_destination(db, entry.first, record);
  }
}

}  // namespace

Outlets::InForce Outlets::take_configuration() {
  for (;;) {
    if (std::shared_lock lock(config_mutex_); config_ == context_.live.get()) {
      return {std::move(lock), config_};
    }
    const std::lock_guard lock(config_mutex_);
    if (const auto live = context_.live.get(); live != config_) {
      apply(live);
      config_ = live;
    }
  }
}

void Outlets::apply(const std::shared_ptr<const config::Config>& config) {
  if (config_) {
    for (const auto& entry : config_->destinations) {
      if (config->destination(entry.first) != nullptr) continue;
      if (Outlet* outlet = find(entry.first)) outlet->set_link(nullptr);
    }
  }
  for (const auto& [name, settings] : config->destinations) {
    if (settings.renamed_from && config->destination(*settings.renamed_from) == nullptr) {
      rename(*settings.renamed_from, name);
    }
  }
  // Only a convenience, so a disk that is full does not keep the configuration out.
  (void)context_.store.write(
      [&](store::Connection& db) { hasten_probes(db, *config, context_.queue_clock.now()); });
  for (const auto& [name, settings] : config->destinations) {
    find_or_add(name).set_link(std::make_shared<Link>(config, settings, factory_));
  }
}

void Outlets::rename(const std::string& from, const std::string& to) {
  if (Outlet* outlet = find(to)) outlet->set_link(nullptr);
  int batches = 0;
  for (std::optional<EventNumber> after = 0; after; ++batches) {
    after = context_.store.write_or_throw(
        [&](store::Connection& db) { return store::rename_destination(db, from, to, *after); });
  }
  if (batches > 1) log::info("The deliveries of {} now belong to {}.", from, to);

  // The running attempts go with the name.
  const std::lock_guard lock(mutex_);
  if (auto old = by_name_.extract(from)) by_name_[to] = old.mapped();
}

void Outlets::recover() {
  const InForce in_force = take_configuration();
  const auto close_attempts = [&](store::Connection& db) {
    store::limit_waits(db, context_.queue_clock.now());
    std::vector<std::pair<Finished, Recorded>> closed;
    for (const Delivery& delivery : store::running_deliveries(db)) {
      const config::Destination* settings = in_force.config->destination(delivery.destination);
      const Finished finished{delivery, {Verdict::interrupted, "ukebako ended while it ran."}};
      const RetryPolicy policy = settings != nullptr ? retry_policy(*settings) : RetryPolicy();
      closed.emplace_back(finished, record_attempt(db, context_, finished, policy));
    }
    return closed;
  };
  for (const auto& [finished, recorded] : context_.store.write_or_throw(close_attempts)) {
    announce(context_, finished, recorded);
  }
}

Outlet* Outlets::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto entry = by_name_.find(name);
  return entry == by_name_.end() ? nullptr : entry->second;
}

Outlet& Outlets::find_or_add(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Outlet*& outlet = by_name_[name];
  if (outlet == nullptr) {
    outlet = outlets_.emplace_back(std::make_unique<Outlet>(context_)).get();
    if (is_running_) outlet->start();
  }
  return *outlet;
}

std::vector<Outlet*> Outlets::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<Outlet*> found;
  found.reserve(outlets_.size());
  for (const auto& outlet : outlets_) found.push_back(outlet.get());
  return found;
}

void Outlets::wake(const std::string& name) const {
  if (Outlet* outlet = find(name)) outlet->wake();
}

void Outlets::start() {
  const std::lock_guard lock(mutex_);
  is_running_ = true;
  for (const auto& outlet : outlets_) outlet->start();
}

bool Outlets::run_once() {
  bool did_work = false;
  for (Outlet* outlet : all()) did_work |= outlet->run_once();
  return did_work;
}

void Outlets::tick() {
  for (Outlet* outlet : all()) outlet->tick();
}

void Outlets::stop(Duration grace) {
  {
    const std::lock_guard lock(mutex_);
    is_running_ = false;
  }
  const SteadyTime deadline = SteadyTime::clock::now() + grace;
  const std::vector<Outlet*> outlets = all();
  for (Outlet* outlet : outlets) outlet->close();
  for (Outlet* outlet : outlets) outlet->interrupt_at(deadline);
  for (Outlet* outlet : outlets) outlet->join();
}

}  // namespace ukebako::worker
