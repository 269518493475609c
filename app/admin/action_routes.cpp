// Changing things: actions on one event or on a query, and pausing destinations. The worker does
// the work, so that it is the same from the page, the API and the commands.
#include <fmt/core.h>

#include "admin/actions.h"
#include "admin/event_scan.h"
#include "admin/json_body.h"
#include "admin/json_reply.h"
#include "admin/route.h"
#include "base/text.h"
#include "base/utf8.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

template <typename T>
T unless_refused(Result<T, Refusal> result) {
  if (result) return *std::move(result);
  const Refusal& refusal = result.error();
  if (refusal.kind == Refusal::Kind::not_found) throw ApiError(404, "not_found", refusal.message);
  if (refusal.kind == Refusal::Kind::unavailable) {
    throw ApiError(503, "unavailable", refusal.message);
  }
  throw ApiError(409, "not_applicable", refusal.message);
}

// An option that the action would ignore is refused: `delete` with a destination must not pass
// for something milder than it is.
Action read_action(ActionKind kind, const JsonBody& body) {
  Action action{kind, body.text("destination"), body.flag("force")};
  if (action.destination && !takes_destination(kind)) {
    throw ApiError(400, "bad_request", fmt::format("{} takes no destination.", name_of(kind)));
  }
  if (action.force && !takes_force(kind)) {
    throw ApiError(400, "bad_request", fmt::format("{} cannot be forced.", name_of(kind)));
  }
  return action;
}

Response act_on_event(ActionKind kind, const Call& call) {
  const Action action = read_action(kind, JsonBody(call.request, {"destination", "force"}));
  return done_reply(unless_refused(call.worker.act(action, call.path_id())));
}

ActionKind read_action_kind(const JsonBody& body) {
  const std::string name = body.required_text("action");
  if (const auto kind = from_name<ActionKind>(name)) return *kind;
  throw ApiError(400, "bad_request",
                 fmt::format("{} is not an action. The actions are {}.", in_quotes(name),
                             join(names_of(ActionKind()), ", ")));
}

Response act_on_query(const Call& call) {
  const JsonBody body(call.request, {"action", "q", "dry_run", "destination", "force", "up_to"});
  const Action action = read_action(read_action_kind(body), body);
  const std::string query = body.required_text("q");
  const EventNumber newest = call.store.read(store::newest_event_number);
  const EventNumber up_to = std::min(body.integer("up_to").value_or(newest), newest);

  EventScan scan(call.store.readers(), call.clock, call.filter(query), {.highest = up_to});
  const worker::EventPages pages = [&]() -> std::optional<std::vector<EventNumber>> {
    if (scan.is_done()) return std::nullopt;
    return scan.next(2000);
  };
  const auto reply = [&](const worker::BulkCount& found, std::optional<std::int64_t> job) {
    return json_reply(
        {{"count", found.count}, {"matched", found.matched}, {"up_to", up_to}, {"job", job}});
  };
  if (body.flag("dry_run")) {
    return reply(unless_refused(call.worker.count_bulk(action, pages)), std::nullopt);
  }
  const worker::BulkJob job = unless_refused(call.worker.start_bulk(action, query, pages));
  return reply(job, job.id);
}

Response job_reply(const std::optional<worker::BulkJob>& job) {
  if (job) return json_reply(job_json(*job));
  throw ApiError(404, "not_found", "There is no such job. A restart ends and forgets them all.");
}

Response show_job(const Call& call) { return job_reply(call.worker.bulk_job(call.path_id())); }
Response stop_job(const Call& call) { return job_reply(call.worker.stop_bulk(call.path_id())); }

Response pause_destination(const Call& call) {
  unless_refused(call.worker.pause(call.path("name")));
  return done_reply(fmt::format("Paused {}. Running attempts finish, and other deliveries wait.",
                                in_quotes(call.path("name"))));
}

Response resume_destination(const Call& call) {
  unless_refused(call.worker.resume(call.path("name")));
  return done_reply(fmt::format("Resumed {}.", in_quotes(call.path("name"))));
}

}  // namespace

Json job_json(const worker::BulkJob& job) {
  return {{"id", job.id},
          {"action", name_of(job.action.kind)},
          {"q", job.query},
          {"state", job.state == worker::BulkState::finished ? "done" : name_of(job.state)},
          {"count", job.count},
          {"changed", job.done},
          {"skipped", job.refused},
          {"message", text_or_null(job.message)}};
}

Routes action_routes() {
  const auto act = [](ActionKind kind) { return std::bind_front(act_on_event, kind); };
  return {
      {"POST", "/api/events/{id}/retry", Role::admin, act(ActionKind::retry)},
      {"POST", "/api/events/{id}/replay", Role::admin, act(ActionKind::replay)},
      {"POST", "/api/events/{id}/release", Role::admin, act(ActionKind::release)},
      {"POST", "/api/events/{id}/cancel", Role::admin, act(ActionKind::cancel)},
      {"DELETE", "/api/events/{id}", Role::admin, act(ActionKind::remove)},
      {"POST", "/api/bulk", Role::admin, act_on_query},
      {"GET", "/api/bulk/{id}", Role::viewer, show_job},
      {"DELETE", "/api/bulk/{id}", Role::admin, stop_job},
      {"POST", "/api/destinations/{name}/pause", Role::admin, pause_destination},
      {"POST", "/api/destinations/{name}/resume", Role::admin, resume_destination},
  };
}

}  // namespace ukebako::admin
