// The commands that read events. They open the database themselves, so they also work while the
// server is stopped.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <thread>

#include "admin/event_json.h"
#include "admin/event_scan.h"
#include "admin/export.h"
#include "admin/query.h"
#include "admin/query_hints.h"
#include "admin/totals.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/admin_client.h"
#include "cli/configuration.h"
#include "cli/event_text.h"
#include "cli/subcommand.h"

namespace ukebako::cli {
namespace {

using store::EventSummary;

// What a reading command works on.
struct EventReader {
  explicit EventReader(const Arguments& arguments)
      : config(load_configuration(arguments)),
        readers(must(store::Readers::open(config->data_dir))) {
    query = join(arguments.all("QUERY"), " ") + ' ' + join(arguments.all("--query"), " ");
    const admin::QueryNames names =
        readers->read([&](store::Connection& db) { return admin::Totals(db, *config).names(); });
    filter = must(admin::parse_query(trim(query), config->time_zone, system_clock().now(), names),
                  Exit::misused);
  }

  admin::EventScan scan(store::EventRange range = {}) const {
    return {*readers, system_clock(), filter, range};
  }

  std::shared_ptr<const config::Config> config;
  std::unique_ptr<store::Readers> readers;
  std::string query;
  EventFilter filter;
};

// JSON's own escapes leave some characters that a terminal obeys. Ours are JSON's too.
void print_events_json(std::string_view json) { print_line(printable(json)); }

// A file or a pipe gets the exact bytes.
void print_senders_bytes(std::string_view bytes) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  is_terminal ? print(printable_lines(bytes)) : print(bytes);
}

Exit run_events_list(const Arguments& arguments) {
  const auto limit = arguments.integer("--limit", 1).value_or(admin::kDefaultPageSize);
  store::EventRange range;
  range.highest = arguments.integer("--cursor", 1).value_or(range.highest) - 1;
  const EventReader reader(arguments);
  const admin::EventPage page = reader.scan(range).next_page(limit, std::nullopt);
  const auto hints = reader.readers->read(
      [&](store::Connection& db) { return admin::query_hints(db, reader.query); });
  for (const admin::QueryHint& hint : hints) std::cerr << hint.message.text() << '\n';
  if (arguments.has("--json")) {
    print_events_json(admin::page_text(page));
    return Exit::done;
  }
  Table table = event_table();
  for (const EventSummary& event : page.events)
    add_event_row(table, event, reader.config->time_zone);
  if (page.events.empty()) {
    print_line("No event matches.");
    if (!reader.filter.words.empty() && hints.empty()) {
      std::cerr << "Words are found in bodies only. For other fields, use id:, type: or entity:.\n";
    }
  } else {
    print(table.take_text());
  }
  if (page.cursor) std::cerr << "For older events, add --cursor " << *page.cursor << '\n';
  return Exit::done;
}

Exit run_events_show(const Arguments& arguments) {
  const EventNumber number = event_number_argument(arguments);
  if (arguments.has("--json") && arguments.has("--body")) {
    throw UsageException("Give --json or --body, not both.");
  }
  const EventReader reader(arguments);
  std::string body;
  const auto event = reader.readers->read([&](store::Connection& db) {
    if (!arguments.has("--json")) body = store::event_body(db, number).value_or("");
    return store::event_detail(db, number);
  });
  if (!event) throw ExitException(fmt::format("There is no event {}.", number));
  if (arguments.has("--json")) {
    print_events_json(admin::detail_text(*event));
  } else if (arguments.has("--body")) {
    print_senders_bytes(body);
  } else {
    print(describe_event(*event, body, reader.config->time_zone));
  }
  return Exit::done;
}

// An export needs no server. Without one, the audit log does not learn of it.
bool report_export(const Arguments& arguments, std::int64_t count) try {
  AdminClient(arguments).call("POST", "/api/exported", fmt::format(R"({{"count": {}}})", count));
  return true;
} catch (const ExitException&) {
  return false;
}

Exit run_events_export(const Arguments& arguments) {
  const std::string name = to_lower(arguments.find("--format").value_or("jsonl"));
  const auto format = from_name<admin::ExportFormat>(name);
  if (!format) {
    throw UsageException("--format is {}, but must be jsonl or csv.", in_quotes(name));
  }
  const EventReader reader(arguments);
  const std::int64_t count = admin::export_events(reader.scan(), *format, reader.config->time_zone,
                                                  [](std::string_view piece) {
                                                    print_senders_bytes(piece);
                                                    return true;
                                                  });
  report_export(arguments, count);
  return Exit::done;
}

// Finds what to print next. An event that was unfinished when it was last seen is looked at again
// once it ends, or a query such as `status:failed` would miss nearly everything. The history tells
// which events an action has opened again.
class EventFollower {
 public:
  explicit EventFollower(const EventReader& reader) : reader_(reader) {}

  // The newest `count` that match now, oldest first.
  std::vector<EventSummary> begin(std::size_t count) {
    reader_.readers->read([&](store::Connection& db) {
      seen_ = store::newest_event_number(db);
      seen_history_ = store::newest_history_entry(db);
      watched_ = store::find_events(db, unfinished_, {}, kMaxWatched, [] { return false; }).numbers;
    });
    auto events = reader_.scan({.highest = seen_}).next_page(count, std::nullopt).events;
    std::reverse(events.begin(), events.end());
    return events;
  }

  // Oldest first. There may be more at once if is_behind().
  std::vector<EventSummary> next() {
    return reader_.readers->read([&](store::Connection& db) {
      std::vector<EventNumber> changed = take_changed(db);
      const std::vector<EventNumber> finished = watch(db, changed);
      changed.insert(changed.end(), finished.begin(), finished.end());
      std::vector<EventNumber> matching = store::matching_events(db, reader_.filter, changed);
      std::reverse(matching.begin(), matching.end());
      return store::event_summaries(db, matching);
    });
  }

  bool is_behind() const { return is_behind_; }

 private:
  static constexpr EventNumber kStep = 200;
  static constexpr std::size_t kMaxWatched = 2000;  // the newest, if a backlog is longer

  // A step of the events that were acted on, and of those that have arrived.
  std::vector<EventNumber> take_changed(store::Connection& db) {
    std::vector<EventNumber> changed = store::events_acted_on(db, seen_history_, kStep);
    const EventNumber newest = store::newest_event_number(db);
    is_behind_ = std::ssize(changed) == kStep || seen_ + kStep < newest;
    for (const EventNumber end = std::min(newest, seen_ + kStep); seen_ < end;) {
      changed.push_back(++seen_);
    }
    return changed;
  }

  // Watches the unfinished among `changed` too. Returns the watched events that have finished.
  std::vector<EventNumber> watch(store::Connection& db, std::vector<EventNumber> changed) {
    changed.insert(changed.end(), watched_.begin(), watched_.end());
    std::vector<EventNumber> open = store::matching_events(db, unfinished_, std::move(changed));
    std::vector<EventNumber> finished;
    std::set_difference(watched_.begin(), watched_.end(), open.begin(), open.end(),
                        std::back_inserter(finished), std::greater<>());
    if (open.size() > kMaxWatched) open.erase(open.begin() + kMaxWatched, open.end());
    watched_ = std::move(open);
    return finished;
  }

  const EventReader& reader_;
  const EventFilter unfinished_{
      {{{Criterion::Subject::status, "pending"}, {Criterion::Subject::status, "processing"}}}};
  EventNumber seen_ = 0;
  std::int64_t seen_history_ = 0;
  std::vector<EventNumber> watched_;  // newest first
  bool is_behind_ = false;
};

Exit run_events_tail(const Arguments& arguments) {
  const std::int64_t last = arguments.integer("--last", 0).value_or(10);
  const EventReader reader(arguments);
  EventFollower follower(reader);
  Table table = event_table();
  for (std::vector<EventSummary> events = follower.begin(last);; events = follower.next()) {
    for (const EventSummary& event : events) {
      arguments.has("--json") ? print_events_json(admin::summary_text(event))
                              : add_event_row(table, event, reader.config->time_zone);
    }
    if (!events.empty() && !arguments.has("--json")) print(table.take_text());
    if (!follower.is_behind()) std::this_thread::sleep_for(250ms);
  }
}

std::vector<Parameter> with_events_query(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.begin(),
      {{"QUERY", "",
        "Words to find in bodies, and terms such as source:github, type:invoice.*, status:failed, "
        "destination:NAME, failed:NAME, waiting:NAME, number:135, message:MESSAGE_ID, "
        "field:/POINTER=VALUE, is:quarantined, reason:unknown_type, id:SENDERS_ID, entity:D-100, "
        "after:2h and before:2026-09-24. An event must match them all, and a minus sign before a "
        "term excludes",
        Parameter::Count::any},
       {"--query", "QUERY", "The same, as the actions take it", Parameter::Count::any}});
  return parameters;
}

const Registration kEventsList({
    .name = "events list",
    .group = Group::read,
    .summary = "List events, newest first",
    .example = "ukebako events list\n"
               "ukebako events list source:github status:failed after:2026-09-24",
    .parameters = with_events_query({{"--limit", "N", "List this many at most; 50 by default"},
                                     {"--cursor", "ID", "Go on with the events before this one"},
                                     {"--json", "", "Print JSON, as the API gives it"}}),
    .run = run_events_list,
});

const Registration kEventsShow({
    .name = "events show",
    .group = Group::read,
    .summary = "Show an event, and what became of it",
    .example = "ukebako events show 42\nukebako events show 42 --body > body.json",
    .parameters = {{"ID", "", "The event's number in the list", Parameter::Count::required},
                   {"--body", "", "Print only the body, byte for byte"},
                   {"--json", "", "Print JSON, as the API gives it"}},
    .run = run_events_show,
});

const Registration kEventsTail({
    .name = "events tail",
    .group = Group::read,
    .summary = "Print events as they arrive, are acted on and finish",
    .example = "ukebako events tail\nukebako events tail status:failed --json",
    .parameters = with_events_query({{"--last", "N",
                                      "Begin with this many earlier events; 10 by default"},
                                     {"--json", "", "Print a line of JSON for each"}}),
    .run = run_events_tail,
});

const Registration kEventsExport({
    .name = "events export",
    .group = Group::read,
    .summary = "Write out events with their bodies, newest first",
    .example = "ukebako events export source:stripe --format csv > stripe.csv\n"
               "ukebako events export after:7d -type:ping > week.jsonl",
    .parameters = with_events_query({{"--format", "jsonl|csv",
                                      "JSON Lines, the default, is complete; CSV is for Excel"}}),
    .run = run_events_export,
});

}  // namespace
}  // namespace ukebako::cli
