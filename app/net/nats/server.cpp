#include "net/nats/server.h"

#include <fmt/core.h>

#include "base/message.h"
#include "base/text.h"

namespace ukebako::net::nats {
namespace {

Result<Url> url_of(std::string_view authority, bool requires_tls) {
  if (authority.ends_with('/')) authority.remove_suffix(1);
  if (authority.find('@') != std::string_view::npos) {
    return Error{Message("nats.credentials_in_url",
                         "Leave credentials out of the URL. Set token, or user and password.")};
  }
  if (authority.find_first_of("/?#,") != std::string_view::npos) {
    return Error{Message("nats.more_than_a_server",
                         "Give only a host and a port. For several servers, write a list.")};
  }
  const bool has_port = !authority.ends_with(']') && !split_once(authority, ':').second.empty();
  return Url::parse(fmt::format("{}://{}{}", requires_tls ? "https" : "http", authority,
                                has_port ? "" : ":4222"));
}

}  // namespace

Result<Server> Server::parse(std::string_view text) {
  text = trim(text);
  const bool requires_tls = starts_with_ignoring_case(text, "tls://");
  if (!requires_tls && !starts_with_ignoring_case(text, "nats://")) {
    return Error{Message("nats.bad_scheme", "The URL must start with tls:// or nats://.")};
  }
  const Result<Url> parsed = url_of(text.substr(text.find("//") + 2), requires_tls);
  if (!parsed) return parsed.error();
  return Server{*parsed, parsed->host};
}

std::optional<Server> Server::announced(std::string_view authority) const {
  const Result<Url> parsed = url_of(authority, url.is_https);
  if (!parsed) return std::nullopt;
  return Server{.url = *parsed, .certified_name = certified_name, .is_announced = true};
}

Result<> Server::check(const ClientPolicy& policy) const {
  if (url.is_https || policy.allow_private) return check_url(url, policy);
  return Error{Message("nats.plain",
                       "nats:// does not require TLS. Use tls://, or set allow_private = true.")};
}

}  // namespace ukebako::net::nats
