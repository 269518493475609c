#include "apps_script/lint.h"

#include <utility>

#include "apps_script/service_library.h"
#include "js/process_pool.h"

namespace ukebako::apps_script {
namespace {

constexpr Duration kLintTimeout = 30s;

std::string explain_unchecked(const js::RunError& error) {
  if (error.kind == js::RunError::Kind::timed_out) {
    return "It took more than " + format_duration(kLintTimeout) + '.';
  }
  if (error.kind == js::RunError::Kind::out_of_memory) {
    return "It needed more than " + format_size(kMaxMemory) + '.';
  }
  return error.message;
}

List to_lint_list(const std::vector<ScriptFile>& files) {
  List list;
  for (const ScriptFile& file : files) {
    list.emplace_back(make_list(file.name, file.code, file.library));
  }
  return list;
}

}  // namespace

LintResult lint(const ScriptSources& sources, const LintSettings& settings) {
  if (sources.scripts.empty()) return {};
  List triggers;
  for (const auto& entry : settings.triggers) triggers.emplace_back(entry.first);
  List arguments = make_list(to_lint_list(sources.scripts), to_lint_list(sources.html),
                             sources.manifest ? to_lint_list({*sources.manifest}) : List(),
                             std::move(triggers), settings.has_book_for_each_id);
  const auto found = js::ProcessPool({service_library(), {}, kMaxMemory, settings.time_zone})
                         .run({"lint", std::move(arguments), kLintTimeout});
  LintResult result;
  // The script may well be right, so this must not keep the server from starting.
  if (!found) {
    result.diagnostics.push_back(
        {Diagnostic::Severity::warning, sources.scripts.front().name, 1,
         "The script could not be checked. " + explain_unchecked(found.error())});
    return result;
  }

  for (const Value& each : found->list().at(0).list()) {
    const List& fields = each.list();
    result.diagnostics.push_back(
        {fields.at(0).as<bool>() ? Diagnostic::Severity::error : Diagnostic::Severity::warning,
         fields.at(1).text(), static_cast<int>(fields.at(2).integer(1, INT32_MAX)),
         fields.at(3).text()});
  }
  for (const Value& line : found->list().at(1).list()) result.report.push_back(line.text());
  return result;
}

}  // namespace ukebako::apps_script
