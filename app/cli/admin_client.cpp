#include "cli/admin_client.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/configuration.h"

namespace ukebako::cli {
namespace {

AdminException failure_of_api(const net::ClientResponse& answer, const std::string& url,
                              bool is_remote) {
  const Result<JsonView> json = JsonView::parse(answer.body);
  const auto code = json ? json->at("/error/code") : std::nullopt;
  const auto message = json ? json->at("/error/message") : std::nullopt;
  if (!code || !message) {
    return {0, fmt::format("{} answered {}, and not as ukebako's admin port does.", url,
                           answer.status)};
  }
  if (code->text() == "unauthorized") {
    return {answer.status,
            is_remote ? "The server does not know this token. Give its `viewer_token`."
                      : "The running server does not know the admin token of this configuration. "
                        "If the token has changed, reload the server."};
  }
  return {answer.status, printable(message->text()),
          code->text() == "bad_query" ? Exit::misused : Exit::failed};
}

}  // namespace

AdminClient::AdminClient(const Arguments& arguments)
    : AdminClient(load_configuration(arguments, settings(), config::Secrets::admin())->admin) {}

AdminClient::AdminClient(const config::Admin& admin)
    : url_(admin.local_url()),
      token_(trim(admin.tokens().at(0))),
      client_({.allow_private = true, .pinned_certificate = admin.tls_cert}) {}

AdminClient::AdminClient(std::string_view url, std::string_view token, std::string ca_file)
    : url_(url.substr(0, url.find_last_not_of('/') + 1)),
      token_(trim(token)),
      is_remote_(true),
      client_({.allow_private = true, .ca_file = std::move(ca_file)}) {}

std::vector<std::string> AdminClient::settings() {
  return {"data_dir", "admin.listen", "admin.tls_cert", "admin.token"};
}

std::string AdminClient::call(std::string_view method, std::string_view target,
                              std::string_view body, std::string_view content_type) const {
  return send(target, {.method = std::string(method),
                       .headers = {{"Content-Type", std::string(content_type)}},
                       .body = body,
                       .timeout = 0ms});  // counting for a bulk action takes as long as its search
}

std::string AdminClient::get(std::string_view target, Duration timeout) const {
  return send(target, {.method = "GET", .timeout = timeout});
}

std::string AdminClient::send(std::string_view target, net::HttpCall request) const {
  request.url = must(net::Url::parse(url_ + std::string(target)));
  request.headers.add("Authorization", "Bearer " + token_);
  request.max_reply = std::numeric_limits<std::size_t>::max();
  auto answer = client_.send(request);
  if (!answer && answer.error().kind == net::ClientError::Kind::unreachable && !is_remote_) {
    throw AdminException(
        0, fmt::format("No server answers at {}. This command needs `ukebako serve` to be running.",
                       url_));
  }
  if (!answer) throw AdminException(0, answer.error().message);
  if (answer->status / 100 != 2) throw failure_of_api(*answer, request.url.origin(), is_remote_);
  if (answer->end != net::ClientResponse::End::complete) {
    throw AdminException(0, "The server's reply was cut short.");
  }
  return std::move(answer->body);
}

}  // namespace ukebako::cli
