// The log: one line for each fact, on standard error. Control characters are escaped, so a
// sender's text cannot forge a line. Callers keep secrets and bodies out. Safe from any thread.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace ukebako::log {

enum class Level { debug, info, warning, error };

// Under systemd a line starts with its priority for the journal, and otherwise with the time.
void configure(Level lowest, bool journal);
bool enabled(Level level);
void write(Level level, std::string_view line);

template <Level level>
struct Writer {
  template <typename... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) const {
    if (enabled(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline constexpr Writer<Level::debug> debug;
inline constexpr Writer<Level::info> info;
inline constexpr Writer<Level::warning> warning;
inline constexpr Writer<Level::error> error;

}  // namespace ukebako::log
