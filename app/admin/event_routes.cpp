// Reading events: lists, details, bodies and exports.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "admin/api_response.h"
#include "admin/decoded_body.h"
#include "admin/event_json.h"
#include "admin/event_scan.h"
#include "admin/export.h"
#include "admin/json_body.h"
#include "admin/query_hints.h"
#include "admin/route.h"
#include "admin/summary.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "providers/forwarded_query.h"
#include "providers/sign.h"
#include "store/payloads.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

constexpr Duration kSearchBudget = 500ms;

std::vector<EventNumber> parse_event_numbers(std::string_view list) {
  std::vector<EventNumber> numbers;
  for (const std::string_view piece : split(list, ',')) {
    if (trim(piece).empty()) continue;
    const auto number = parse_integer(trim(piece));
    if (!number || numbers.size() == kMaxPageSize) {
      throw ApiException(
          400, "bad_request",
          Message("api.too_many_ids",
                  "ids takes at most {n} row numbers, with commas between them.", kMaxPageSize));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

EventPage find_page(const ApiCall& call) {
  EventFilter filter = call.filter(call.parameter("q").value_or(""));
  if (const auto ids = call.parameter("ids")) {
    const std::vector<EventNumber> numbers = parse_event_numbers(*ids);
    return call.store.read([&](store::Connection& db) {
      return EventPage{store::event_summaries(db, store::matching_events(db, filter, numbers))};
    });
  }
  store::EventRange range;
  range.lowest = call.integer("after", 0, range.highest - 1).value_or(0) + 1;
  range.highest = call.integer("cursor", 1).value_or(range.highest) - 1;
  // A shorter page than was asked for loses nothing, since the cursor leads on.
  const auto limit = std::min(call.integer("limit", 1).value_or(kDefaultPageSize), kMaxPageSize);
  EventScan scan(call.store.readers(), call.clock, std::move(filter), range);
  return scan.next_page(limit, kSearchBudget);
}

Response list_events(const ApiCall& call) {
  Json page = page_json(find_page(call));
  if (call.parameter("summary") != "true") return api_response(page);
  for (Json& event : page.at("events")) {
    const Message summary = call.store.read([&](store::Connection& db) {
      return summarize(db, call.config, event.at("id").get<EventNumber>());
    });
    event["summary"] = summary.text();
    event["summary_i18n"] = i18n_json(summary);
  }
  return api_response(page);
}

Response list_hints(const ApiCall& call) {
  const std::string query = call.parameter("q").value_or("");
  const auto hints = call.store.read([&](store::Connection& db) { return query_hints(db, query); });
  const auto hint_json = [](const QueryHint& hint) -> Json {
    return {{"kind", name_of(hint.kind)},
            {"word", hint.word},
            {"q", hint.query},
            {"message", hint.message},
            {"message_i18n", i18n_json(hint.message)}};
  };
  return api_response({{"hints", array_of(hints, hint_json)}});
}

store::EventDetail event_in_path(const ApiCall& call) {
  const EventNumber number = call.path_id();
  auto event = call.store.read([&](store::Connection& db) { return event_detail(db, number); });
  if (!event) throw no_such_event(number);
  return *std::move(event);
}

std::optional<Event> read_event(const ApiCall& call) {
  return call.store.read([&](store::Connection& db) { return load_event(db, call.path_id()); });
}

std::optional<std::string> confirmation_link(const ApiCall& call, std::string_view source_name) {
  const config::Source* source = call.config.source(source_name);
  const auto find_link = source != nullptr ? source->profile.preset->confirmation_link : nullptr;
  const auto event = find_link != nullptr ? read_event(call) : std::nullopt;
  return event ? find_link(Document(*event)) : std::nullopt;
}

Response show_event(const ApiCall& call) {
  store::EventDetail event = event_in_path(call);
  for (store::EventDetail::Attempt& attempt : event.attempts) {
    if (attempt.outcome) continue;
    const std::string output = call.worker.output(attempt.destination, event.number).value_or("");
    attempt.output = utf8_tail(output, kMaxExcerpt);
    if (attempt.output.size() < output.size()) attempt.output_cut = Cut::start;
  }
  event.confirmation_url = confirmation_link(call, event.source);
  return json_response(200, detail_text(event));
}

Response show_decoded_body(const ApiCall& call) {
  const std::optional<Event> event = read_event(call);
  if (!event) throw no_such_event(call.path_id());
  return json_response(200, decoded_body_text(*event));
}

// What `listen` needs to sign a copy of the event, on a machine that has no configuration.
Response show_mirror(const ApiCall& call) {
  const store::EventDetail event = event_in_path(call);
  const config::Source* source = call.config.source(event.source);
  const providers::Profile profile = source != nullptr ? source->profile : providers::Profile();
  const auto field_json = [](const Field& it) -> Json {
    return {{"name", it.name}, {"value", it.value}};
  };
  Headers headers;
  if (source != nullptr) {
    headers = providers::descriptive_headers(profile, event.request.headers);
  } else if (const auto type = event.request.headers.find("Content-Type")) {
    headers.add("Content-Type", *type);
  }
  Json json = event_json(event);
  json.update({{"provider", source != nullptr ? Json(profile.preset->name) : Json()},
               {"signature", array_of(profile.signature_table, field_json)},
               {"method", event.request.method},
               {"query", providers::query_without_secrets(event.request)},
               {"headers", array_of(headers, field_json)}});
  return api_response(json);
}

Response download_body(const ApiCall& call) {
  const EventNumber number = call.path_id();
  const std::optional<std::int64_t> variant = call.integer("variant", 1);
  const std::string part = call.parameter("part").value_or("body");
  std::optional<std::string> body = call.store.read([&](store::Connection& db) {
    if (variant) return store::event_variant_body(db, number, *variant);
    if (part == "body") return store::event_body(db, number);
    if (part == "batch") return store::event_batch_body(db, number);
    if (part == "reply") return store::event_reply_body(db, number);
    throw ApiException(
        400, "bad_request",
        Message("api.bad_part", "part is {part}, but must be batch or reply.", in_quotes(part)));
  });
  const std::string name = variant ? fmt::format("variant-{}", *variant) : part;
  if (!body)
    throw ApiException(
        404, "not_found",
        Message("api.no_part", "There is no {part} of event {event}.", name, number));
  // Never under the sender's own type, which a browser might run.
  return download(fmt::format("event-{}.{}", number, name), "application/octet-stream",
                  std::move(*body));
}

ServerResponse stream_export(const ApiCall& call) {
  const std::string name = to_lower(call.parameter("format").value_or("jsonl"));
  const auto format = from_name<ExportFormat>(name);
  if (!format) {
    throw ApiException(400, "bad_request",
                       Message("api.bad_format", "format is {format}, but must be jsonl or csv.",
                               in_quotes(name)));
  }
  const EventScan scan(call.store.readers(), call.clock,
                       call.filter(call.parameter("q").value_or("")));
  const bool is_csv = format == ExportFormat::csv;
  // The entry comes first, so that an export which is cut short has one too.
  call.audit.entry.details["format"] = name;
  const std::optional<std::int64_t> entry = call.audit.write_alone();
  return {
      download("events." + name, is_csv ? "text/csv; charset=utf-8" : "application/x-ndjson"),
      [scan, format, entry, &database = call.store, zone = call.config.time_zone](net::Sink& sink) {
        const std::int64_t count = export_events(
            scan, *format, zone, [&](std::string_view piece) { return sink.write(piece); });
        if (!entry) return;
        std::ignore = database.write(
            [&](store::Connection& db) { store::set_audit_count(db, *entry, count); });
      }};
}

// `events export` reads the database by itself, and then tells the server.
Response note_export(const ApiCall& call) {
  call.audit.entry.count = JsonBody(call.request, {"count"}).required_integer("count");
  stored(call.store.write(call.audit.writer()));
  return message_response(Message("api.export_noted", "The export is in the audit log."));
}

}  // namespace

Routes event_routes() {
  return {
      {"GET", "/api/events", Role::viewer, list_events},
      {"GET", "/api/events/{id}", Role::viewer, show_event},
      {"GET", "/api/events/{id}/body", Role::viewer, download_body},
      {"GET", "/api/events/{id}/mirror", Role::viewer, show_mirror},
      {"GET", "/api/hints", Role::viewer, list_hints},
      {"GET", "/api/events/{id}/decoded", Role::viewer, show_decoded_body},
      {"GET", "/api/export", Role::viewer, stream_export, "export"},
      {"POST", "/api/exported", Role::admin, note_export, "export"},
  };
}

}  // namespace ukebako::admin
