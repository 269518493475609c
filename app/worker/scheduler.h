// Fires scripts' triggers, and keeps the stored ones in step with the configuration. It has no
// thread: the worker's housekeeping calls it. For one thread at a time.
#pragma once

#include <memory>
#include <optional>

#include "config/config.h"
#include "worker/context.h"
#include "worker/dispatcher.h"

namespace ukebako::worker {

class Scheduler {
 public:
  Scheduler(Context& context, Dispatcher& dispatcher)
      : context_(context), dispatcher_(dispatcher) {}

  // Tells whether it has changed anything. It throws if that cannot be stored.
  bool run_once();

  // Until the next trigger that run_once() has seen is due, but no longer than `longest`.
  Duration time_to_next(Duration longest) const;

 private:
  Context& context_;
  Dispatcher& dispatcher_;
  std::weak_ptr<const config::Config> followed_;  // the stored triggers agree with it
  std::optional<Time> next_due_at_;
};

}  // namespace ukebako::worker
