#include "script/check.h"

#include <algorithm>
#include <stdexcept>

#include "script/engine.h"

namespace ukebako::script {
namespace {

// Checking reads the code and runs none of it, so it needs nothing from outside.
struct NoHost final : Host {
  Value call(std::string_view /*name*/, const List& /*arguments*/) override { return {}; }
  bool must_end() override { return false; }
};

}  // namespace

std::vector<Finding> check(const std::vector<File>& files) {
  std::vector<Finding> findings;
  List texts;
  for (const File& file : files) {
    if (const auto compiled = compile(file.name, file.code); !compiled) {
      findings.push_back({Finding::Severity::fault, file.name, std::max(compiled.error().line, 1),
                          compiled.error().message});
    }
    texts.emplace_back(file.code);
  }
  if (files.empty() || !findings.empty()) return findings;

  NoHost host;
  const auto found = Engine(host).call("check.js", "check", list_of(std::move(texts)));
  if (!found) throw std::runtime_error("The script could not be checked: " + found.error().message);
  for (const Value& each : found->list()) {
    const List& fields = each.list();
    findings.push_back(
        {fields.at(0).as<bool>() ? Finding::Severity::fault : Finding::Severity::warning,
         files.at(fields.at(1).integer(0, INT32_MAX)).name,
         static_cast<int>(fields.at(2).integer(1, INT32_MAX)), fields.at(3).text()});
  }
  return findings;
}

}  // namespace ukebako::script
