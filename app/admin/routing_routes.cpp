// What the configuration in force does with an event: with a stored one, and with a test event.
#include "admin/api_response.h"
#include "admin/event_json.h"
#include "admin/json_body.h"
#include "admin/route.h"
#include "admin/test_event.h"
#include "base/crypto.h"
#include "base/utf8.h"
#include "config/judge.h"
#include "store/event_states.h"
#include "store/payloads.h"
#include "worker/router.h"

namespace ukebako::admin {
namespace {

const config::Source& configured_source(const ApiCall& call, const std::string& name) {
  if (const config::Source* source = call.config.source(name)) return *source;
  throw ApiException(
      404, "not_found",
      Message("routing.no_source", "No source {name} is configured.", in_quotes(name)));
}

Json routing_json(const std::optional<Quarantine>& quarantine,
                  const worker::RoutingDecision& decision) {
  const auto objection_json = [](const worker::RoutingDecision::Objection& objection) -> Json {
    return {{"destination", objection.destination},
            {"note", objection.note},
            {"note_i18n", i18n_json(objection.note)}};
  };
  return {{"quarantine", quarantine ? reason_json(*quarantine) : Json()},
          {"destinations", decision.destinations},
          {"filtered", decision.filtered},
          {"objections", array_of(decision.objections, objection_json)}};
}

// An event that has passed its source's checks is never checked again.
Response show_routing(const ApiCall& call) {
  const EventNumber number = call.path_id();
  std::optional<Event> quarantined;
  const auto state = call.store.read([&](store::Connection& db) {
    auto found = store::load_event_state(db, number);
    if (found && found->is_quarantined) quarantined = store::load_event(db, number);
    return found;
  });
  if (!state) throw no_such_event(number);
  if (!quarantined) {
    return api_response(routing_json({}, worker::route(call.store, call.config, *state)));
  }
  const auto today = config::judge(configured_source(call, state->source), *quarantined);
  if (today.quarantine) return api_response(routing_json(today.quarantine, {}));
  quarantined->envelope = today.envelope;
  return api_response(routing_json({}, worker::route(call.config, *quarantined)));
}

// Its number, unless another event of the source has come right behind it.
std::optional<EventNumber> post_and_find(const ApiCall& call, const config::Source& source,
                                         const Request& request) {
  const auto answer = post_test_event(call.config.intake, source, request);
  if (!answer) throw ApiException(503, "unavailable", answer.error().message);
  const auto latest = call.store.read(
      [&](store::Connection& db) { return store::latest_event_state(db, source.name); });
  if (latest && latest->body_sha256 == sha256(request.body)) return latest->number;
  if (answer->status / 100 == 2) return std::nullopt;
  throw ApiException(
      409, "not_applicable",
      Message("test_event.refused",
              "The receiving port answered {status}. The cause is among the rejections.",
              answer->status));
}

Response send_test_event(const ApiCall& call) {
  const JsonBody body(call.request, {"dry_run", "destinations"});
  const config::Source& source = configured_source(call, call.path("name"));
  const Time now = call.clock.now();
  const auto request = make_test_event(call.config.intake, source, accepted_sample(source), now);
  if (!request) throw ApiException(409, "not_applicable", request.error().message);

  Event event{.source = source.name, .received_at = now, .request = *request};
  const providers::ParsedEvent parsed = config::judge(source, event);
  event.envelope = parsed.envelope;
  const auto decision =
      parsed.quarantine ? worker::RoutingDecision() : worker::route(call.config, event);
  if (body.has("destinations") && body.texts("destinations") != decision.destinations) {
    throw ApiException(409, "not_applicable",
                       Message("test_event.other_destinations",
                               "Nothing was sent, since other destinations would run now."));
  }
  Json json = routing_json(parsed.quarantine, decision);
  json["event_type"] = event.envelope.type;
  if (body.flag("dry_run")) call.audit.skip();
  json["event"] = body.flag("dry_run") ? std::nullopt : post_and_find(call, source, *request);
  return api_response(json);
}

}  // namespace

Routes routing_routes() {
  return {
      {"GET", "/api/events/{id}/routing", Role::viewer, show_routing},
      {"POST", "/api/sources/{name}/test", Role::admin, send_test_event, "test-event"},
  };
}

}  // namespace ukebako::admin
