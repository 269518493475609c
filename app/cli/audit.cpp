// `audit`: who did what. It opens the database itself, so it also works while the server is
// stopped.
#include "admin/audit.h"

#include <iostream>

#include "admin/event_scan.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/configuration.h"
#include "cli/table.h"

namespace ukebako::cli {
namespace {

std::string audit_table(const std::vector<AuditEntry>& entries, const TimeZone& zone) {
  Table table({{"TIME"}, {"BY"}, {"ACTION"}, {"COUNT", 0, Table::Align::right}, {"DETAILS"}});
  for (const AuditEntry& entry : entries) {
    table.add({zone.format("%Y-%m-%d %H:%M:%S", entry.at), entry.by, entry.action,
               entry.count ? std::to_string(*entry.count) : "",
               join(entry.details, "; ",
                    [](const auto& detail) { return detail.first + ": " + detail.second; })});
  }
  return table.take_text();
}

Exit run_audit(const Arguments& arguments) {
  const store::AuditQuery query{arguments.find("--by"), arguments.find("--action"),
                                arguments.integer("--cursor", 1),
                                arguments.integer("--limit", 1).value_or(admin::kDefaultPageSize)};
  const auto config = load_configuration(arguments);
  const auto readers = must(store::Readers::open(config->data_dir));
  const store::AuditPage page =
      readers->read([&](store::Connection& db) { return store::find_audit_entries(db, query); });
  if (arguments.has("--json")) {
    print_line(printable(admin::audit_page_text(page)));
    return Exit::done;
  }
  print(page.entries.empty() ? "No entry matches.\n"
                             : audit_table(page.entries, config->time_zone));
  if (page.cursor) std::cerr << "For older entries, add --cursor " << *page.cursor << '\n';
  return Exit::done;
}

const Registration audit_registration({
    .name = "audit",
    .group = Group::read,
    .summary = "List who did what, newest first",
    .example = "ukebako audit\nukebako audit --by oncall --action delete",
    .parameters = {{"--by", "NAME", "Only what this user did"},
                   {"--action", "NAME", "Only this action, such as replay or sheet.edit"},
                   {"--limit", "N", "How many; by default 50"},
                   {"--cursor", "N", "Go on where the last list ended"},
                   {"--json", "", "As the API gives them"}},
    .run = run_audit,
});

}  // namespace
}  // namespace ukebako::cli
