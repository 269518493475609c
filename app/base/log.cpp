#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>

#include "base/utf8.h"

namespace ukebako::log {
namespace {

struct Spelling {
  spdlog::level::level_enum level;
  std::string_view journal_prefix;
};

constexpr std::array<Spelling, 4> kSpellings = {{{spdlog::level::debug, "<7>"},
                                                 {spdlog::level::info, "<6>"},
                                                 {spdlog::level::warn, "<4>"},
                                                 {spdlog::level::err, "<3>"}}};
constexpr const char* kTerminalPattern = "%Y-%m-%dT%H:%M:%S.%eZ %l %v";

std::atomic<Level> lowest_level = Level::info;
std::atomic<bool> to_journal = false;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("ukebako", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_level(spdlog::level::debug);
    made.set_pattern(kTerminalPattern, spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void configure(Level lowest, bool journal) {
  lowest_level = lowest;
  to_journal = journal;
  logger().set_pattern(journal ? "%v" : kTerminalPattern, spdlog::pattern_time_type::utc);
}

bool enabled(Level level) { return level >= lowest_level; }

void write(Level level, std::string_view line) {
  const Spelling& spelling = kSpellings.at(static_cast<std::size_t>(level));
  logger().log(spelling.level, "{}{}", to_journal ? spelling.journal_prefix : "", printable(line));
}

}  // namespace ukebako::log
