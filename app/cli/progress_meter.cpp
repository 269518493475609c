#include "cli/progress_meter.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "base/units.h"

namespace ukebako::cli {
namespace {

constexpr const char* kClearMeterLine = "\r\x1B[K";

volatile std::sig_atomic_t is_meter_interrupted = 0;

void on_meter_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, handler);
}

}  // namespace

ProgressMeter::ProgressMeter()
    : is_terminal_(isatty(STDERR_FILENO) != 0),
      started_(system_clock().steady()),
      next_line_(started_ + 1s) {
  on_meter_signals([](int /*number*/) { is_meter_interrupted = 1; });
}

ProgressMeter::~ProgressMeter() {
  on_meter_signals(SIG_DFL);
  if (is_line_open_) std::cerr << kClearMeterLine;
}

upkeep::OnProgress ProgressMeter::callback() {
  return [this](const upkeep::Progress& progress) {
    if (const SteadyTime now = system_clock().steady(); now >= next_line_) {
      next_line_ = now + (is_terminal_ ? 250ms : 5s);
      show(progress, std::chrono::duration_cast<Duration>(now - started_));
    }
    return is_meter_interrupted == 0;
  };
}

void ProgressMeter::show(const upkeep::Progress& progress, Duration elapsed) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(progress.file, error);
  if (error) return;
  const std::string line =
      progress.step == upkeep::Progress::Step::copying
          ? fmt::format("Copying: {} of about {}", format_size(size), format_size(progress.total))
          : fmt::format("Checking {}", format_size(size));
  std::cerr << fmt::format("{}{} ({} so far){}", is_terminal_ ? kClearMeterLine : "", line,
                           format_duration(elapsed), is_terminal_ ? "" : "\n");
  is_line_open_ = is_terminal_;
}

}  // namespace ukebako::cli
