// Changing things: actions on one event or on a query, and pausing destinations. The worker does
// the work, so that it is the same from the page, the API and the commands.
#include <map>

#include "admin/actions.h"
#include "admin/api_response.h"
#include "admin/event_scan.h"
#include "admin/json_body.h"
#include "admin/route.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

// An option that the action would ignore is refused: `delete` with a destination must not pass
// for something milder than it is.
Action read_action(ActionKind kind, const JsonBody& body, const config::User& user) {
  Action action{kind, body.text("destination"), body.flag("force"), user.name};
  if (action.destination && !takes_destination(kind)) {
    throw ApiException(
        400, "bad_request",
        Message("action.takes_no_destination", "{action} takes no destination.", name_of(kind)));
  }
  if (action.force && !takes_force(kind)) {
    throw ApiException(
        400, "bad_request",
        Message("action.cannot_be_forced", "{action} cannot be forced.", name_of(kind)));
  }
  return action;
}

Response act_on_event(ActionKind kind, const ApiCall& call) {
  const Action action =
      read_action(kind, JsonBody(call.request, {"destination", "force"}), *call.user);
  if (action.destination) call.audit.entry.details["destination"] = *action.destination;
  call.audit.entry.count = 1;
  const worker::ActionReport report =
      value_or_throw(call.worker.act(action, call.path_id(), call.audit.writer()));
  return api_response({{"message", report.sentence},
                       {"message_i18n", i18n_json(report.sentence)},
                       {"skipped", report.skipped ? Json(name_of(*report.skipped)) : Json()}});
}

// `what` completes "... is not", as in "an action".
template <Named E>
E read_choice(const std::string& name, const Message& what) {
  if (const auto choice = from_name<E>(name)) return *choice;
  throw ApiException(400, "bad_request",
                     Message("api.bad_choice", "{name} is not {what}. Choose from {names}.",
                             in_quotes(name), what, join(names_of(E()), ", ")));
}

BulkRequest read_bulk_request(const JsonBody& body, const config::User& user) {
  const auto kind =
      read_choice<ActionKind>(body.required_text("action"), Message("api.an_action", "an action"));
  BulkRequest request{read_action(kind, body, user), body.required_text("q")};
  for (const std::string& name : body.texts("leave_out")) {
    request.leave_out.insert(
        read_choice<SpecialKind>(name, Message("api.a_kind", "a kind to leave out")));
  }
  return request;
}

// A script whose variable is unset must not erase everything.
QueryWords words_to_erase(const ApiCall& call, std::string_view query) {
  const EventFilter filter = call.filter(query);
  if (!filter.empty()) return QueryWords(filter);
  throw ApiException(
      400, "bad_request",
      Message("erase.empty_query", "An erasure needs a query. For every event, give type:*."));
}

BulkJob select_events(const ApiCall& call, const BulkRequest& request,
                      std::optional<EventNumber> highest) {
  const EventNumber newest = call.store.read(store::newest_event_number);
  const EventNumber up_to = std::min(highest.value_or(newest), newest);
  EventScan scan(call.store.readers(), call.clock, call.filter(request.query), {.highest = up_to});
  const worker::EventPages pages = [&]() -> std::optional<std::vector<EventNumber>> {
    if (scan.is_done()) return std::nullopt;
    return scan.next(2000);
  };
  return value_or_throw(call.worker.select_bulk(request, up_to, pages));
}

template <Named E>
Json counts_by_name(const std::map<E, std::int64_t>& counts) {
  Json object = Json::object();
  for (const auto& [key, count] : counts) object[std::string(name_of(key))] = count;
  return object;
}

Response selection_reply(const BulkJob& job) {
  const auto rows_json = [](const auto& entry) {
    return Json{
        {"book", entry.first.first}, {"sheet", entry.first.second}, {"count", entry.second}};
  };
  return api_response({{"count", job.count},
                       {"matched", job.matched},
                       {"up_to", job.up_to},
                       {"job", job.state == BulkState::selected ? Json() : Json(job.id)},
                       {"selection", job.selection},
                       {"kinds", counts_by_name(job.kinds)},
                       {"rows", job.rows},
                       {"rows_by_sheet", array_of(job.rows_by_sheet, rows_json)}});
}

Response act_on_query(const ApiCall& call) {
  const JsonBody body(call.request, {"action", "q", "dry_run", "destination", "force", "up_to",
                                     "selection", "leave_out"});
  BulkRequest request = read_bulk_request(body, *call.user);
  if (request.action.kind == ActionKind::erase) request.words = words_to_erase(call, request.query);
  const bool is_dry_run = body.flag("dry_run");
  std::optional<std::string> selection = body.text("selection");
  if (!selection) {
    const BulkJob found = select_events(call, request, body.integer("up_to"));
    if (is_dry_run) return selection_reply(found);
    selection = found.selection;
  } else if (is_dry_run) {
    throw ApiException(400, "bad_request",
                       Message("action.dry_run_with_selection",
                               "A dry run makes a selection, so it cannot take one."));
  }
  return selection_reply(value_or_throw(call.worker.start_bulk(request, *selection)));
}

Response show_job(const ApiCall& call) {
  return api_response(job_json(value_or_throw(call.worker.bulk_job(call.path_id()))));
}

Response stop_job(const ApiCall& call) {
  call.audit.entry.details = {{"job", std::to_string(call.path_id())}};
  const BulkJob job = value_or_throw(call.worker.stop_bulk(call.path_id(), call.audit.writer()));
  call.audit.skip();  // if it had ended already
  return api_response(job_json(job));
}

Response pause_destination(const ApiCall& call) {
  value_or_throw(call.worker.pause(call.path("name"), call.audit.writer()));
  return message_response(
      Message("action.paused", "Paused {name}. Running attempts finish, and other deliveries wait.",
              in_quotes(call.path("name"))));
}

Response resume_destination(const ApiCall& call) {
  const worker::DestinationStatus status =
      value_or_throw(call.worker.resume(call.path("name"), call.audit.writer()));
  if (status.state == DestinationState::held) {
    return message_response(Message("action.stays_held", "{name} stays held. {reason}",
                                    in_quotes(call.path("name")), status.reason));
  }
  return message_response(
      Message("action.resumed", "Resumed {name}.", in_quotes(call.path("name"))));
}

Response try_destination_now(const ApiCall& call) {
  return message_response(
      value_or_throw(call.worker.try_now(call.path("name"), call.audit.writer())));
}

}  // namespace

Json job_json(const BulkJob& job) {
  return {{"id", job.id},
          {"action", name_of(job.action.kind)},
          {"q", job.query},
          {"state", name_of(job.state)},
          {"count", job.count},
          {"changed", job.changed},
          {"rows", job.rows},
          {"skipped", job.skipped()},
          {"skips", counts_by_name(job.skips)},
          {"message", text_or_null(job.message)},
          {"message_i18n", i18n_json(job.message)}};
}

Routes action_routes() {
  const auto act = [](ActionKind kind) { return std::bind_front(act_on_event, kind); };
  return {
      {"POST", "/api/events/{id}/retry", Role::admin, act(ActionKind::retry), "retry"},
      {"POST", "/api/events/{id}/replay", Role::admin, act(ActionKind::replay), "replay"},
      {"POST", "/api/events/{id}/release", Role::admin, act(ActionKind::release), "release"},
      {"POST", "/api/events/{id}/cancel", Role::admin, act(ActionKind::cancel), "cancel"},
      {"POST", "/api/events/{id}/try-now", Role::admin, act(ActionKind::try_now), "try-now"},
      {"DELETE", "/api/events/{id}", Role::admin, act(ActionKind::remove), "delete"},
      // A job writes its own entry, and keeps its count up to date.
      {"POST", "/api/bulk", Role::admin, act_on_query, kNotAudited},
      {"GET", "/api/bulk/{id}", Role::viewer, show_job},
      {"DELETE", "/api/bulk/{id}", Role::admin, stop_job, "stop"},
      {"POST", "/api/destinations/{name}/pause", Role::admin, pause_destination, "pause"},
      {"POST", "/api/destinations/{name}/resume", Role::admin, resume_destination, "resume"},
      {"POST", "/api/destinations/{name}/try-now", Role::admin, try_destination_now, "try-now"},
  };
}

}  // namespace ukebako::admin
