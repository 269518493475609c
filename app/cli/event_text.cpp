#include "cli/event_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "model/trigger.h"

namespace ukebako::cli {
namespace {

using store::EventDetail;
using store::EventSummary;

constexpr std::size_t kShownBodyBytes = 8 * kKiB;

std::string event_time_text(Time time, const TimeZone& zone) {
  return zone.format("%Y-%m-%d %H:%M:%S", time);
}

std::string event_state_text(const EventSummary& event) {
  return std::string(event.quarantine ? "quarantined" : name_of(event.status));
}

std::string_view delivery_state_text(const EventSummary::Delivery& delivery) {
  if (delivery.status == DeliveryStatus::processing) return "running";
  if (delivery.status == DeliveryStatus::succeeded && delivery.note)
    return "succeeded with a warning";
  if (delivery.status != DeliveryStatus::pending) return name_of(delivery.status);
  return delivery.due_at ? "retrying" : "waiting";
}

std::string event_outcome_text(const EventSummary& event) {
  if (event.deliveries.empty()) return event.note.value_or("");
  return join(event.deliveries, ", ", [](const EventSummary::Delivery& delivery) {
    return fmt::format("{} {}", delivery.destination, delivery_state_text(delivery));
  });
}

std::string event_facts_text(const EventDetail& event, const TimeZone& zone) {
  const Envelope& envelope = event.envelope;
  Table facts({{}, {}});
  facts.add({"Event", std::to_string(event.number)});
  facts.add({"Status", event_state_text(event)});
  if (event.quarantine) facts.add({"Reason", std::string(name_of(*event.quarantine))});
  if (event.note) facts.add({"Note", *event.note});
  facts.add({"Source", event.source});
  facts.add({"Sender's id", envelope.id});
  if (!envelope.type.empty()) facts.add({"Type", envelope.type});
  if (envelope.version) facts.add({"Version", *envelope.version});
  if (envelope.entity) facts.add({"Entity", *envelope.entity});
  if (envelope.sequence) facts.add({"Sequence", std::to_string(*envelope.sequence)});
  if (envelope.occurred_at) facts.add({"Occurred", event_time_text(*envelope.occurred_at, zone)});
  if (event.duplicates > 0) facts.add({"Duplicates", std::to_string(event.duplicates)});
  return facts.take_text();
}

struct TimelineEntry {
  Time at;
  std::string sentence;
  std::string_view output;
  std::optional<std::string> sent;
};

std::string attempt_sentence(const EventDetail::Attempt& attempt) {
  const std::string head = fmt::format("{}: attempt {}", attempt.destination, attempt.number);
  if (!attempt.outcome) return head + " is running.";
  const std::string_view end = attempt.outcome == Verdict::ok            ? "succeeded"
                               : attempt.outcome == Verdict::interrupted ? "was interrupted"
                                                                         : "failed";
  return fmt::format("{} {}{}. {}", head, end,
                     attempt.duration ? " after " + format_duration(*attempt.duration) : "",
                     attempt.summary.value_or(""));
}

std::string history_sentence(const EventDetail::Action& action) {
  return fmt::format("Action: {}{}{}, by {}. {}", action.name,
                     action.destination ? " for " + *action.destination : "",
                     action.forced ? ", forced" : "", action.by, action.note.value_or(""));
}

// Entries of the same millisecond stay in the order in which they are added here.
std::vector<TimelineEntry> event_timeline(const EventDetail& event) {
  std::vector<TimelineEntry> entries;
  if (event.sent_at) entries.push_back({*event.sent_at, "First sent, but it did not arrive."});
  entries.push_back(
      {event.received_at, event.source == kNoticeSource || event.source == kScriptSource
                              ? "Raised and stored."
                              : "Received, verified and stored."});
  for (const EventDetail::Variant& variant : event.variants) {
    entries.push_back(
        {variant.received_at, fmt::format("Another body came under this id: {} (variant {}).",
                                          variant.kind, variant.id)});
  }
  if (event.last_duplicate_at) {
    entries.push_back({*event.last_duplicate_at, "Received again, and answered as a duplicate."});
  }
  for (const EventDetail::Action& action : event.history) {
    entries.push_back({action.at, history_sentence(action)});
  }
  for (const EventSummary::Delivery& it : event.deliveries) {
    entries.push_back(
        {it.routed_at, fmt::format("{}: routed as {}.", it.destination, it.message_id)});
  }
  for (const EventDetail::Attempt& attempt : event.attempts) {
    entries.push_back(
        {attempt.started_at, attempt_sentence(attempt), attempt.output, attempt.sent});
  }
  for (const FilterRefusal& refusal : event.filter_refusals) {
    entries.push_back({refusal.at, refusal.note().text() + '.'});
  }
  for (const EventSummary::Delivery& it : event.deliveries) {
    const std::string& name = it.destination;
    if (it.due_at) entries.push_back({*it.due_at, name + ": the next attempt is due."});
    if (it.awaits_filter) entries.push_back({it.routed_at, name + ": waits for its filter."});
    if (it.in_line) entries.push_back({it.routed_at, name + ": waits behind another event."});
    if (it.finished_at && (it.status != DeliveryStatus::succeeded || it.note)) {
      entries.push_back({*it.finished_at, fmt::format("{}: {}. {}", name, name_of(it.status),
                                                      it.note.value_or(""))});
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const TimelineEntry& a, const TimelineEntry& b) { return a.at < b.at; });
  return entries;
}

std::string event_body_text(EventNumber number, std::string_view body) {
  const std::string_view shown = is_utf8(body) ? utf8_head(body, kShownBodyBytes) : "";
  std::string text =
      fmt::format("Body ({})\n{}", format_size(body.size()), indented_lines(shown, "  "));
  if (shown.size() < body.size()) {
    text += fmt::format("  ({}; `ukebako events show {} --body` prints all its bytes.)\n",
                        shown.empty() ? "It is not UTF-8 text" : "This is its start", number);
  }
  return text;
}

}  // namespace

Table event_table() {
  return Table({{.heading = "ID", .align = Table::Align::right},
                {"RECEIVED"},
                {"SOURCE"},
                {"TYPE", 32},
                {"SENDER'S ID", 36},
                {"STATUS"},
                {"OUTCOME", 100}});
}

void add_event_row(Table& table, const EventSummary& event, const TimeZone& zone) {
  table.add({std::to_string(event.number), event_time_text(event.received_at, zone), event.source,
             event.envelope.type.empty() ? "-" : event.envelope.type, event.envelope.id,
             event_state_text(event), event_outcome_text(event)});
}

std::string describe_event(const EventDetail& event, std::string_view body, const TimeZone& zone) {
  std::string text = fmt::format("{}\nTimeline ({})\n", event_facts_text(event, zone), zone.name());
  for (const TimelineEntry& entry : event_timeline(event)) {
    text += fmt::format(
        "  {}  {}\n{}{}", event_time_text(entry.at, zone), printable(trim(entry.sentence)),
        indented_lines(entry.sent.value_or(""), "    > "), indented_lines(entry.output, "    | "));
  }
  const Request& request = event.request;
  text += fmt::format("\nRequest\n  {}\n", printable(request.method + ' ' + request.target()));
  for (const Field& header : request.headers) {
    text += fmt::format("  {}\n", printable(header.name + ": " + header.value));
  }
  return text + '\n' + event_body_text(event.number, body);
}

std::string printable_lines(std::string_view bytes) {
  const std::string text = replace_all(replace_all(bytes, "\r\n", "\n"), "\t", "    ");
  return join(split(text, '\n'), "\n", printable);
}

std::string indented_lines(std::string_view bytes, std::string_view indent) {
  if (bytes.ends_with('\n')) bytes.remove_suffix(1);
  if (bytes.empty()) return "";
  const std::string lines = printable_lines(bytes);
  return fmt::format("{}{}\n", indent, replace_all(lines, "\n", '\n' + std::string(indent)));
}

EventNumber event_number_argument(const Arguments& arguments) {
  const std::string& typed = arguments.get("ID");
  if (const auto number = parse_integer(trim(typed))) return *number;
  throw UsageException(
      "{} is not an ID from the first column of `ukebako events list`. The "
      "query id:VALUE finds an event by its sender's id.",
      in_quotes(typed));
}

}  // namespace ukebako::cli
