// A route of the admin API as data. Each file of this folder lists its own, and admin.cpp alone
// checks access and dispatches. Handlers run on many threads at once; a ApiCall belongs to one.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "admin/audit.h"
#include "base/enum_names.h"
#include "base/message.h"
#include "base/result.h"
#include "config/config.h"
#include "model/action.h"
#include "model/event.h"
#include "model/event_filter.h"
#include "model/http_message.h"
#include "net/server/http_server.h"
#include "sheets/workbook.h"
#include "store/store.h"

namespace ukebako::worker {
class Worker;
}

namespace ukebako::admin {

using config::Role;

struct ApiCall {
  const Request& request;
  const config::Config& config;
  store::Store& store;  // this and what follows outlive the call, so a stream may keep them
  worker::Worker& worker;
  Workbooks& workbooks;
  const Clock& clock;
  net::Address client;
  AuditRecorder& audit;
  const config::User* user = nullptr;  // only on a route for anyone is there none
  std::map<std::string, std::string, std::less<>> path_values;

  // The decoded value of a `{name}` in the route's path.
  const std::string& path(std::string_view name) const;

  // The `{id}` in the route's path. Anything but a number is a 404.
  std::int64_t path_id() const;

  // A parameter of the query. An integer that is malformed or out of range is a 400.
  std::optional<std::string> parameter(std::string_view name) const;
  std::optional<std::int64_t> integer(
      std::string_view name, std::int64_t lowest,
      std::int64_t highest = std::numeric_limits<std::int64_t>::max()) const;

  // A query, read in the configured time zone. An invalid one is a 400.
  EventFilter filter(std::string_view query) const;
};

using net::ServerResponse;

constexpr std::optional<Role> kAnyone;

// For a route that changes nothing worth an entry, whatever its method.
constexpr std::string_view kNotAudited;

struct Route {
  std::string_view method;
  std::string path;  // such as "/api/sheets/{book}/{sheet}.csv"; the first match counts

  // The lowest role that may call it. But whatever this says, a `sheets` user may call a route that
  // has a `{book}` for their own books.
  std::optional<Role> needs;
  std::function<ServerResponse(const ApiCall&)> handle;

  // The action that the audit log records for each call that succeeds. With no value, a GET is not
  // recorded, and any other is recorded under its method and path.
  std::optional<std::string_view> audit;
  std::size_t max_body = 64 * kKiB;
};

using Routes = std::vector<Route>;

// Thrown by a handler, and answered as {"error": {"code", "message", "message_i18n"}}.
class ApiException : public std::runtime_error {
 public:
  ApiException(int http_status, std::string_view error_code, Message cause)
      : std::runtime_error(cause.text()),
        status(http_status),
        code(error_code),
        message(std::move(cause)) {}

  int status;
  std::string_view code;  // a literal
  Message message;
};

// The value of a Store::write, or a 503.
template <typename T>
T stored(Result<T> result) {
  if (!result) throw ApiException(503, "unavailable", result.error().message);
  return *std::move(result);
}

// The value of the worker's action, or the status that fits its error.
template <typename T>
T value_or_throw(Result<T, ActionError> result) {
  if (result) return *std::move(result);
  const ActionError& error = result.error();
  if (error.kind == ActionError::Kind::not_found)
    throw ApiException(404, "not_found", error.message);
  if (error.kind == ActionError::Kind::unavailable) {
    throw ApiException(503, "unavailable", error.message);
  }
  throw ApiException(409, "not_applicable", error.message);
}

// A 200 that a browser saves as a file and never shows.
Response download(std::string_view file_name, std::string_view content_type, std::string body = {});

// A 200 with {"message", "message_i18n"}.
Response message_response(const Message& message);

ApiException no_such_event(EventNumber number);

Response error_response(const ApiException& error);

Routes page_routes();
Routes event_routes();
Routes action_routes();
Routes remains_routes();
Routes routing_routes();
Routes quarantine_routes();
Routes sheet_routes();
Routes audit_routes();
Routes trigger_routes();

}  // namespace ukebako::admin
