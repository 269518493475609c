#include "admin/overview.h"

#include <fmt/core.h>

#include "admin/actions.h"
#include "admin/api_response.h"
#include "admin/event_json.h"
#include "admin/totals.h"
#include "admin/trigger_routes.h"
#include "base/crypto.h"
#include "base/encoding.h"
#include "base/message.h"
#include "base/redactor.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "base/version.h"
#include "model/notice.h"
#include "store/catch_up.h"
#include "store/clock_state.h"
#include "store/failures.h"
#include "store/renames.h"
#include "store/sheets.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

using store::Connection;
using store::NamedCounts;

constexpr Duration kRecentRejections = 24h;
constexpr int kActivityHours = 48;

template <typename Status>
Json counts_json(const NamedCounts& counts) {
  Json json;
  for (const std::string_view name : names_of(Status())) json[std::string(name)] = counts.of(name);
  return json;
}

Json event_counts_json(const NamedCounts& counts, std::int64_t partly_failed) {
  std::int64_t quarantined = 0;
  for (const std::string_view reason : names_of(QuarantineReason())) {
    quarantined += counts.of(reason);
  }
  Json json = counts_json<EventStatus>(counts);
  json["quarantined"] = quarantined;
  json["partly_failed"] = partly_failed;
  return json;
}

Totals load_totals(const ApiCall& call) {
  return call.store.read([&](Connection& db) { return Totals(db, call.config); });
}

bool is_known_source(const config::Config& config, std::string_view name) {
  return name == kNoticeSource || name == kScriptSource || config.source(name) != nullptr;
}

// Status ------------------------------------------------------------------------------------------

Json problem_json(std::string_view code, const Message& message, const std::string& name = "") {
  return {{"code", code},
          {"subject", text_or_null(name)},
          {"message", message},
          {"message_i18n", i18n_json(message)}};
}

Json orphan_json(std::string_view code, const Message& fact, const std::string& name) {
  const Message advice("problem.renamed",
                       "If it was renamed, set renamed_from under its new name.");
  return problem_json(code, fact.then(advice), name);
}

Json problems_json(const ApiCall& call, const ProcessStatus& process, const Totals& totals) {
  Json problems = Json::array();
  if (const store::StoreHealth health = call.store.health(); health.error) {
    const bool is_low = health.free_space < call.config.retention.min_free_space;
    problems.push_back(problem_json(is_low ? "storage_low" : "storage_fault", *health.error));
  }
  if (process.fallback_in_use) {
    problems.push_back(problem_json("fallback_in_use", *process.fallback_in_use));
  }
  for (const auto& [name, destination] : call.config.destinations) {
    if (!destination.error) continue;
    const NoticeText text = text_of(notice::DestinationUnusable{name, *destination.error});
    problems.push_back(problem_json("destination_faulty", text.message(), name));
  }
  if (const auto& reload = process.last_reload) {
    if (!reload->errors.empty()) {
      problems.push_back(problem_json("reload_failed", Message::lines(reload->errors)));
    }
    for (const Message& change : reload->needs_restart) {
      problems.push_back(problem_json("restart_needed", change));
    }
  }
  const auto is_being_renamed = [&](store::NameKind kind, const std::string& name) {
    return call.store.read([&](Connection& db) { return store::is_being_renamed(db, kind, name); });
  };
  for (const auto& [name, counts] : totals.sources) {
    if (is_known_source(call.config, name) || is_being_renamed(store::NameKind::source, name))
      continue;
    problems.push_back(
        orphan_json("orphaned_source",
                    Message("problem.orphaned_source",
                            "The source {name} has left the configuration, but still has events.",
                            in_quotes(name)),
                    name));
  }
  for (const auto& [name, counts] : totals.destinations) {
    const bool has_waiting = counts.of(name_of(DeliveryStatus::pending)) > 0;
    if (call.config.destination(name) != nullptr || !has_waiting) continue;
    if (is_being_renamed(store::NameKind::destination, name)) continue;
    problems.push_back(orphan_json(
        "orphaned_destination",
        Message(
            "problem.orphaned_destination",
            "The destination {name} has left the configuration, but still has waiting deliveries.",
            in_quotes(name)),
        name));
  }
  const auto clock = call.store.read([](Connection& db) { return store::load_clock_state(db); });
  if (clock && clock->hold > 0ms) {
    problems.push_back(
        problem_json("clock_jumped", Message("problem.clock_hold",
                                             "After a jump of the clock, pruning and the rotation "
                                             "of backups hold off for {hold} more.",
                                             format_duration(clock->hold))));
  }
  for (const Message& warning : process.warnings) {
    problems.push_back(problem_json("warning", warning));
  }
  return problems;
}

// Even the revision follows only the user's books, or it would tell when events arrive.
Response status_of_books(const ApiCall& call) {
  std::string state;
  call.store.read([&](Connection& db) {
    for (const std::string& book : call.user->books) {
      for (const store::StoredSheet& sheet : store::list_sheets_of(db, book)) {
        state += fmt::format("{}.{} ", sheet.info.id, sheet.revision);
      }
    }
  });
  return api_response({{"version", version()},
                       {"user", call.user->name},
                       {"role", name_of(call.user->role)},
                       {"books", call.user->books},
                       {"time_zone", call.config.time_zone.name()},
                       {"revision", to_hex(sha256(state))}});
}

Response show_activity(const ApiCall& call) {
  const auto hours = call.store.read(
      [&](Connection& db) { return store::hour_totals(db, call.clock.now(), kActivityHours); });
  const auto hour_json = [](const store::HourTotals& hour) -> Json {
    return {{"at", hour.at}, {"arrived", hour.arrived}, {"failed", hour.failed}};
  };
  return api_response({{"hours", array_of(hours, hour_json)}});
}

// Rejections --------------------------------------------------------------------------------------

Json rejection_json(const store::RejectionTotal& rejection) {
  return {{"source", rejection.source},   {"reason", rejection.reason},
          {"message", rejection.message}, {"message_i18n", i18n_json(rejection.message)},
          {"status", rejection.status},   {"count", rejection.count},
          {"last_at", rejection.last_at}, {"sample", Json::parse(to_utf8(rejection.sample))}};
}

Response list_rejections(const ApiCall& call) {
  const std::int64_t limit = call.integer("limit", 1, kMaxPageSize).value_or(kDefaultPageSize);
  const auto rejections =
      call.store.read([&](Connection& db) { return store::newest_rejections(db, limit); });
  return api_response({{"rejections", array_of(rejections, rejection_json)}});
}

// Sources and destinations ------------------------------------------------------------------------

Json catch_up_json(Connection& db, const std::string& source) {
  const std::optional<store::CatchUpReport> found = store::catch_up_report(db, source);
  const store::CatchUpReport report = found.value_or(store::CatchUpReport());
  std::vector<EventNumber> latest;
  latest.reserve(report.latest.size());
  for (const auto& recovered : report.latest) latest.push_back(recovered.event);
  return {{"last_run_at", found ? Json(report.state.last_run_at) : Json()},
          {"last_error", report.state.last_error},
          {"last_error_i18n", i18n_json(report.state.last_error)},
          {"last_requested", report.state.last_requested},
          {"recovered_count", report.recovered},
          {"waiting", report.waiting},
          {"given_up", report.given_up},
          {"recovered", events_json(store::event_summaries(db, latest))}};
}

// It has had no success since an error that points at it, and that error can still be shown.
bool is_failing(const ApiCall& call, const std::string& name,
                const worker::DestinationStatus& status) {
  return status.state == DestinationState::active && status.failing_since &&
         call.store.read([&](Connection& db) { return store::last_failed_attempt(db, name); });
}

Json last_error_json(Connection& db, const std::string& destination) {
  const auto attempt = store::last_failed_attempt(db, destination);
  if (!attempt) return nullptr;
  return {{"event", attempt->event},
          {"at", attempt->at},
          {"summary", attempt->summary},
          {"summary_i18n", i18n_json(attempt->summary)}};
}

Json destination_json(const ApiCall& call, const std::string& name, const NamedCounts& counts) {
  const config::Destination* settings = call.config.destination(name);
  const bool is_configured = settings != nullptr;
  const worker::DestinationStatus status = call.worker.status(name);
  return {
      {"name", name},
      {"configured", is_configured},
      {"kind", is_configured ? Json(settings->traits().name) : Json()},
      {"from", is_configured ? Json(settings->from) : Json::array()},
      {"order", is_configured ? Json(name_of(settings->order)) : Json()},
      {"state", name_of(status.state)},
      {"reason", text_or_null(status.reason)},
      {"reason_i18n", i18n_json(status.reason)},
      {"failing_since", status.failing_since},
      {"not_before", status.not_before},
      {"failing", is_failing(call, name, status)},
      {"last_error", call.store.read([&](Connection& db) { return last_error_json(db, name); })},
      {"next_retry_at",
       call.store.read([&](Connection& db) { return store::next_retry_at(db, name); })},
      {"counts", counts_json<DeliveryStatus>(counts)},
      {"triggers", triggers_json(call, name)}};
}

Response list_destinations(const ApiCall& call) {
  const auto convert = [&](const auto& it) { return destination_json(call, it.first, it.second); };
  return api_response({{"destinations", array_of(load_totals(call).destinations, convert)}});
}

}  // namespace

Response Overview::show_status(const ApiCall& call) {
  if (!call.user->sees_events()) return status_of_books(call);
  // First, so that a change during the reads below shows up as a new revision next time.
  const std::int64_t commits = commits_.value();
  const ProcessStatus process = process_status_();
  const Time loaded_at = process.last_reload ? process.last_reload->at : process.started_at;
  const Totals totals = load_totals(call);

  NamedCounts events;
  for (const auto& [source, counts] : totals.sources) {
    for (const auto& [status, count] : counts) events[status] += count;
  }
  const NamedCounts rejections = call.store.read([&](Connection& db) {
    return store::rejection_totals(db, call.clock.now() - kRecentRejections);
  });
  std::int64_t rejected = 0;
  for (const auto& [source, count] : rejections) rejected += count;
  int stalled = 0;
  int failing = 0;
  for (const auto& [name, settings] : call.config.destinations) {
    const worker::DestinationStatus status = call.worker.status(name);
    if (status.state != DestinationState::active) ++stalled;
    if (is_failing(call, name, status)) ++failing;
  }

  return api_response(
      {{"version", version()},
       {"user", call.user->name},
       {"role", name_of(call.user->role)},
       {"time_zone", call.config.time_zone.name()},
       {"revision",
        fmt::format("{}.{}.{}", to_unix_ms(loaded_at), commits, unshown_tokens().size())},
       {"counts", event_counts_json(events, call.store.read(store::count_partly_failed))},
       {"rejected", rejected},
       {"stalled", stalled},
       {"failing", failing},
       {"loaded_at", loaded_at},
       {"jobs", array_of(call.worker.running_bulk_jobs(), job_json)},
       {"problems", problems_json(call, process, totals)}});
}

Response Overview::list_sources(const ApiCall& call) {
  const config::Config& config = call.config;
  const auto tokens = unshown_tokens();
  return call.store.read([&](Connection& db) {
    const NamedCounts rejected = store::rejection_totals(db, call.clock.now() - kRecentRejections);
    const NamedCounts partly_failed = store::partly_failed_by_source(db);
    Json sources = Json::array();
    for (const auto& [name, counts] : Totals(db, config).sources) {
      const config::Source* settings = config.source(name);
      const bool receives = settings != nullptr;
      sources.push_back(
          {{"name", name},
           {"configured", is_known_source(config, name)},
           {"provider", receives ? Json(settings->profile.preset->name) : Json()},
           {"url", receives ? Json(config.url_to_register(*settings)) : Json()},
           {"counts", event_counts_json(counts, partly_failed.of(name))},
           {"rejected", rejected.of(name)},
           {"last_event_at", store::newest_arrival_at(db, name)},
           {"token_waiting", tokens.contains(name)},
           {"catch_up", receives && settings->catch_up ? catch_up_json(db, name) : Json()}});
    }
    return api_response({{"sources", sources}});
  });
}

std::map<std::string, std::string> Overview::unshown_tokens() {
  std::map<std::string, std::string> tokens = process_status_().handshake_tokens;
  const MutexLock lock(mutex_);
  for (const std::string& shown : shown_tokens_) {
    std::erase_if(tokens, [&](const auto& token) { return token.second == shown; });
  }
  return tokens;
}

Response Overview::reveal_handshake_token(const ApiCall& call) {
  const std::map<std::string, std::string> tokens = process_status_().handshake_tokens;
  const auto token = tokens.find(call.path("name"));
  const MutexLock lock(mutex_);
  if (token == tokens.end() || !shown_tokens_.insert(token->second).second) {
    throw ApiException(
        404, "not_found",
        Message("api.no_token_waiting",
                "No token is waiting. Each is shown once; have the provider send it again."));
  }
  return api_response({{"token", token->second}});
}

Routes Overview::routes() {
  return {
      {"GET", "/api/status", Role::sheets, std::bind_front(&Overview::show_status, this)},
      {"GET", "/api/activity", Role::viewer, show_activity},
      {"GET", "/api/rejections", Role::viewer, list_rejections},
      {"GET", "/api/sources", Role::viewer, std::bind_front(&Overview::list_sources, this)},
      {"POST", "/api/sources/{name}/token", Role::admin,
       std::bind_front(&Overview::reveal_handshake_token, this), "show-token"},
      {"GET", "/api/destinations", Role::viewer, list_destinations},
  };
}

}  // namespace ukebako::admin
