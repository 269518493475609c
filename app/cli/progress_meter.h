// Shows long work on a database on standard error, and lets SIGINT or SIGTERM end it tidily.
// Quick work shows nothing. One at a time, on the main thread.
#pragma once

#include "base/clock.h"
#include "upkeep/backup.h"

namespace ukebako::cli {

class ProgressMeter {
 public:
  ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  // Valid while the meter is.
  upkeep::OnProgress callback();

 private:
  void show(const upkeep::Progress& progress, Duration elapsed);

  const bool is_terminal_;
  const SteadyTime started_;
  SteadyTime next_line_;
  bool is_line_open_ = false;
};

}  // namespace ukebako::cli
