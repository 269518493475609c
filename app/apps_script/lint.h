// Finds what is wrong with an Apps Script project without running it. Safe from any thread.
#pragma once

#include <string>
#include <vector>

#include "base/calendar.h"
#include "model/script_sources.h"
#include "model/trigger.h"

namespace ukebako::apps_script {

struct Diagnostic {
  enum class Severity {
    error,    // no run can succeed: a syntax error, or no doPost
    warning,  // a run goes wrong if it gets there, and an entry point can get there
  };

  Severity severity;
  std::string file;
  int line = 1;
  std::string message;
};

struct LintSettings {
  ConfiguredTriggers triggers;  // whose functions are entry points beside doPost and doGet
  bool has_book_for_each_id = false;
  TimeZone time_zone;
};

struct LintResult {
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> report;  // a line for each entry point, then remarks
};

LintResult lint(const ScriptSources& sources, const LintSettings& settings);

}  // namespace ukebako::apps_script
