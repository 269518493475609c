#include "admin/admin.h"

#include <fmt/core.h>

#include "admin/access.h"
#include "admin/metrics.h"
#include "admin/origin_checks.h"
#include "admin/overview.h"
#include "admin/sheet_call.h"
#include "base/log.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::admin {
namespace {

using PathValues = decltype(ApiCall::path_values);

// A segment of a pattern is literal, or `{name}` with a literal ending.
std::optional<PathValues> match_path(std::string_view pattern, std::string_view path) {
  const std::vector<std::string_view> wanted = split(pattern, '/');
  const std::vector<std::string_view> given = split(path, '/');
  if (wanted.size() != given.size()) return std::nullopt;
  PathValues values;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!wanted[i].starts_with('{')) {
      if (wanted[i] != given[i]) return std::nullopt;
      continue;
    }
    const auto [name, suffix] = split_once(wanted[i].substr(1), '}');
    if (given[i].size() <= suffix.size() || !given[i].ends_with(suffix)) return std::nullopt;
    values.emplace(name, percent_decode(given[i].substr(0, given[i].size() - suffix.size())));
  }
  return values;
}

Response no_route_response(const Request& request, const std::vector<std::string_view>& methods) {
  if (methods.empty()) {
    return error_response(
        {404, "not_found",
         Message("api.no_route", "The admin port has nothing at {path}.{hint}",
                 in_quotes(request.path),
                 request.path.starts_with("/webhooks/")
                     ? Message("api.wrong_port", " Webhooks go to the receiving port.")
                     : "")});
  }
  Response response = error_response(
      {405, "method_not_allowed",
       Message("api.wrong_method", "This route takes {methods}.", join(methods, " or "))});
  response.headers.set("Allow", join(methods, ", "));
  return response;
}

void read_admin_body(net::Exchange& exchange, std::size_t limit) {
  switch (exchange.read_body(limit)) {
    case net::BodyStatus::complete: return;
    case net::BodyStatus::too_large:
      throw ApiException(
          413, "too_large",
          Message("api.too_large", "The body is larger than {limit}.", format_size(limit)));
    case net::BodyStatus::over_budget:
      throw ApiException(503, "unavailable",
                         Message("api.busy", "Other large bodies are being received. Try again."));
    case net::BodyStatus::timed_out:
      throw ApiException(408, "timed_out", Message("api.too_slow", "The body came too slowly."));
    case net::BodyStatus::malformed:
      throw ApiException(400, "bad_request", Message("api.cut_short", "The body is cut short."));
  }
}

void add_guard_headers(Headers& headers) {
  headers.set("Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
              "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
  headers.set("X-Content-Type-Options", "nosniff");
  headers.set("Cross-Origin-Resource-Policy", "same-origin");
  headers.set("Referrer-Policy", "same-origin");
  if (!headers.find("Cache-Control")) headers.set("Cache-Control", "no-store");
}

void check_access(const Route& route, const ApiCall& call) {
  const config::User& user = *call.user;
  if (user.role >= route.needs) return;
  if (user.role == Role::viewer) {
    throw ApiException(
        403, "forbidden",
        Message("api.needs_admin", "Only an admin may do this. A viewer can change nothing."));
  }
  if (!call.path_values.contains("book") || !user.books.contains(named_book(call))) {
    throw beyond_books(user);
  }
}

std::string audited_action(const Route& route, const Request& request) {
  if (request.method == "HEAD") return "";
  if (route.audit) return std::string(*route.audit);
  return route.method == "GET" ? "" : fmt::format("{} {}", route.method, route.path);
}

// What the path names. An `{id}` or a `{name}` goes by the segment before it, so that
// /api/events/{id} gives `event`.
std::map<std::string, std::string> details_in_path(const Route& route, const ApiCall& call) {
  std::map<std::string, std::string> details;
  std::string_view noun;
  for (const std::string_view segment : split(route.path, '/')) {
    if (segment.starts_with('{')) {
      const std::string_view name = split_once(segment.substr(1), '}').first;
      details.emplace(name == "id" || name == "name" ? noun : name, call.path(name));
    }
    noun = segment.substr(0, segment.find_last_not_of('s') + 1);
  }
  return details;
}

}  // namespace

struct Admin::Parts {
  ServerResponse dispatch(net::Exchange& exchange);
  ServerResponse follow(const Route& route, ApiCall& call, net::Exchange& exchange);

  const config::LiveConfig& live;
  store::Store& store;
  worker::Worker& worker;
  Workbooks& workbooks;
  const Clock& clock;
  std::function<ProcessStatus()> process_status;

  Access access{clock, live.get()->data_dir};
  Overview overview{store, process_status};
  Routes routes;
};

ServerResponse Admin::Parts::dispatch(net::Exchange& exchange) {
  const Request& request = exchange.request();
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method.c_str();
  // It tells nothing, and a load balancer asks under any name.
  if (method == "GET" && request.path == "/healthz") return health_response(store);

  const std::shared_ptr<const config::Config> config = live.get();
  check_host(request, config->admin);
  check_origin(request, config->admin);

  std::vector<std::string_view> other_methods;
  for (const Route& route : routes) {
    std::optional<PathValues> values = match_path(route.path, request.path);
    if (!values) continue;
    if (route.method != method) {
      other_methods.push_back(route.method);
      continue;
    }
    const net::Address client =
        net::client_address(exchange.peer(), request.headers, config->intake.trusted_proxies);
    AuditRecorder audit(store, clock, audited_action(route, request));
    ApiCall call{request, *config, store, worker, workbooks, clock, client, audit};
    call.path_values = std::move(*values);
    return follow(route, call, exchange);
  }
  return no_route_response(request, other_methods);
}

ServerResponse Admin::Parts::follow(const Route& route, ApiCall& call, net::Exchange& exchange) {
  if (route.needs) {
    call.user = &access.identify(call);
    check_access(route, call);
    call.audit.entry.by = call.user->name;
    call.audit.entry.details = details_in_path(route, call);
  }
  read_admin_body(exchange, route.max_body);
  ServerResponse reply = route.handle(call);
  if (reply.response.status / 100 == 2) call.audit.write_alone();
  return reply;
}

Admin::Admin(const config::LiveConfig& live, store::Store& store, worker::Worker& worker,
             Workbooks& workbooks, const Clock& clock,
             std::function<ProcessStatus()> process_status)
    : parts_(new Parts{live, store, worker, workbooks, clock, std::move(process_status)}) {
  for (const Routes& routes :
       {event_routes(), action_routes(), remains_routes(), routing_routes(), quarantine_routes(),
        parts_->overview.routes(), parts_->access.routes(), metrics_routes(parts_->process_status),
        sheet_routes(), audit_routes(), trigger_routes(), page_routes()}) {
    parts_->routes.insert(parts_->routes.end(), routes.begin(), routes.end());
  }
}

Admin::~Admin() = default;

ServerResponse Admin::handle(net::Exchange& exchange) {
  ServerResponse reply = [&]() -> ServerResponse {
    try {
      return parts_->dispatch(exchange);
    } catch (const ApiException& error) {
      return error_response(error);
    } catch (const std::exception& exception) {
      log::error("The admin port could not answer {}: {}", in_quotes(exchange.request().path),
                 exception.what());
      return error_response(
          {500, "internal",
           Message("api.internal", "Something went wrong. The server's log has the cause.")});
    }
  }();
  add_guard_headers(reply.response.headers);
  return reply;
}

std::string Admin::sign_in_link() {
  const auto config = parts_->live.get();
  return parts_->access.sign_in_link(config->admin, config->admin.users.at(kAdminUser));
}

void Admin::end_sessions_of_removed_users() { parts_->access.keep_only(parts_->live.get()->admin); }

const Routes& Admin::routes() const { return parts_->routes; }

Response health_response(store::Store& store) {
  // Anyone may ask, so the cause is left to the log and the page.
  return store.can_store_events() ? text_response(200, "ok\n")
                                  : text_response(503, "cannot store events\n");
}

}  // namespace ukebako::admin
