#include "worker/watchers.h"

#include <algorithm>

namespace ukebako::worker {

// Listed for as long as it lives.
struct Watchers::Watcher {
  Watcher(Watchers& watchers, EventNumber event) : home(watchers) {
    const std::lock_guard lock(home.mutex_);
    entry = home.watchers_.emplace(event, this);
  }
  ~Watcher() {
    const std::lock_guard lock(home.mutex_);
    home.watchers_.erase(entry);
  }

  Watchers& home;
  std::multimap<EventNumber, Watcher*>::iterator entry;
  std::condition_variable changed;
  bool signalled = false;  // guarded by home.mutex_
};

void Watchers::wait(EventNumber event, Duration timeout, FunctionRef<bool()> is_done) {
  constexpr SteadyTime::duration kBetweenLooks = 250ms;
  const SteadyTime deadline = clock_.steady() + timeout;
  Watcher watcher(*this, event);
  while (!is_done()) {
    const auto left = deadline - clock_.steady();
    std::unique_lock lock(mutex_);
    if (closed_ || left <= 0ms) return;
    watcher.changed.wait_for(lock, std::min(left, kBetweenLooks),
                             [&] { return watcher.signalled || closed_; });
    watcher.signalled = false;
  }
}

void Watchers::signal(EventNumber event) {
  const std::lock_guard lock(mutex_);
  for (auto [entry, end] = watchers_.equal_range(event); entry != end; ++entry) {
    entry->second->signalled = true;
    entry->second->changed.notify_one();
  }
}

void Watchers::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& entry : watchers_) entry.second->changed.notify_one();
}

}  // namespace ukebako::worker
