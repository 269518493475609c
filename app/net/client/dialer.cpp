#include "net/client/dialer.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/encoding.h"
#include "base/message.h"
#include "base/text.h"

namespace ukebako::net {
namespace {

using Kind = ClientError::Kind;

// An address that drops packets must leave time for the next.
constexpr Duration kConnectTimeoutPerAddress = 3s;

std::string host_and_port(const Url& url) {
  const bool is_v6 = url.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_v6 ? '[' + url.host + ']' : url.host, url.port);
}

ClientError proxy_refusal(const Url& url, int status) {
  return {Kind::unreachable, Message("net.proxy_refused",
                                     "The proxy would not connect to {host}: it answered {status}.",
                                     host_and_port(url), status)};
}

std::optional<int> parse_status(std::string_view head) {
  const auto [version, rest] = split_once(head, ' ');
  const std::int64_t status =
      parse_integer(rest.substr(0, rest.find_first_of(" \r\n"))).value_or(0);
  if (!version.starts_with("HTTP/1.") || status < 100 || status > 999) return std::nullopt;
  return static_cast<int>(status);
}

}  // namespace

ClientError failure_of(const TcpConnection& connection, const HttpCall& call, Kind kind,
                       const Message& what) {
  if (call.stop.stop_requested()) {
    return {Kind::stopped, Message("net.stopped_before_answer", "Stopped before an answer came.")};
  }
  if (connection.error_kind() == IoError::timed_out) {
    return {Kind::timed_out, Message("net.timed_out", "{what}: timed out after {limit}.", what,
                                     format_duration(call.timeout))};
  }
  return {kind, Message("net.failed", "{what}: {cause}.", what, connection.error_message())};
}

Result<ResponseHead, ClientError> read_response_head(TcpConnection& connection,
                                                     const HttpCall& call) {
  for (HeadScanner scanner;;) {
    const auto size = scanner.scan(connection.input());
    if (!size) {
      if (connection.fill()) continue;
      return failure_of(
          connection, call, Kind::broken,
          Message("net.no_answer", "No answer came from {host}", call.url.authority()));
    }
    const auto status = parse_status(connection.input());
    if (!status) {
      return ClientError{Kind::broken,
                         Message("net.answer_not_http", "The answer from {host} is not HTTP.",
                                 call.url.authority())};
    }
    auto head = Head::parse(connection.input().substr(0, *size));
    connection.consume(*size);
    if (*status >= 200)
      return head ? ResponseHead{*std::move(head), *status} : ResponseHead{{}, *status, true};
  }
}

Dialer::Dialer(ClientPolicy policy, const Resolver& resolver)
    : policy_(std::move(policy)), resolver_(resolver), proxy_(check_proxy(policy_.proxy)) {}

Dialer::DialResult Dialer::dial(const HttpCall& call, SteadyTime deadline) {
  if (!call.url.is_https) return connect_to_first_hop(call, deadline);
  DialResult dialled = dial_without_tls(call, deadline);
  if (!dialled) return dialled;
  // Whatever the proxy sent after its head must not be taken for the server's response.
  if (!(*dialled)->input().empty()) return proxy_refusal(call.url, 200);
  if (auto failure = start_tls(**dialled, call, call.url.host)) return *std::move(failure);
  return dialled;
}

Dialer::DialResult Dialer::dial_without_tls(const HttpCall& call, SteadyTime deadline) const {
  DialResult dialled = connect_to_first_hop(call, deadline);
  if (!dialled || policy_.proxy.empty()) return dialled;
  if (auto failure = open_tunnel(**dialled, call)) return *std::move(failure);
  return dialled;
}

std::optional<ClientError> Dialer::start_tls(TcpConnection& connection, const HttpCall& call,
                                             const std::string& certified_name) {
  const auto context = tls_context();
  if (!context) return ClientError{Kind::tls, context.error().message};
  if (connection.connect_tls(**context, {.host = certified_name})) return std::nullopt;
  return failure_of(
      connection, call, Kind::tls,
      Message("net.tls_failed", "The TLS handshake with {host} failed", call.url.authority()));
}

Dialer::DialResult Dialer::connect_to_first_hop(const HttpCall& call, SteadyTime deadline) const {
  if (policy_.proxy.empty()) return connect(call.url, policy_, call, deadline);
  if (!proxy_) return ClientError{Kind::invalid, proxy_.error().message};
  return connect(*proxy_, {.allow_private = true}, call, deadline);
}

// The name is resolved once, and the connection goes to an address that was checked.
Dialer::DialResult Dialer::connect(const Url& url, const ClientPolicy& policy, const HttpCall& call,
                                   SteadyTime deadline) const {
  const auto literal = url.literal();
  const auto addresses =
      literal ? std::vector{*literal} : resolver_.resolve(url.host, deadline, call.stop);
  if (call.stop.stop_requested()) {
    return ClientError{Kind::stopped,
                       Message("net.stopped_before_connecting", "Stopped before connecting.")};
  }
  if (!addresses || addresses->empty()) {
    return ClientError{Kind::unreachable,
                       Message("net.unresolved", "Cannot resolve {host}: {cause}.", url.host,
                               addresses ? Message("net.no_address", "it has no address")
                                         : addresses.error().message)};
  }
  if (auto checked = check_addresses(*addresses, policy); !checked) {
    return ClientError{Kind::forbidden,
                       Message("net.forbidden", "Refused to connect to {host}: {cause}", url.host,
                               checked.error().message)};
  }

  const auto what = [&] {
    return Message("net.cannot_connect", "Cannot connect to {host}", url.authority());
  };
  ClientError failure{Kind::unreachable};
  for (const Address& address : *addresses) {
    Descriptor made(socket(address.is_v4() ? AF_INET : AF_INET6,
                           SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!made) {
      const std::string cause = system_message(errno);
      failure = {Kind::unreachable, Message("net.failed", "{what}: {cause}.", what(), cause)};
      continue;
    }
    auto connection = std::make_unique<TcpConnection>(std::move(made));
    const bool is_last = &address == &addresses->back();
    connection->set_stop(call.stop);
    connection->set_deadline(
        is_last ? deadline : std::min(deadline, steady_now() + kConnectTimeoutPerAddress));
    if (connection->connect({address, url.port})) {
      connection->set_deadline(deadline);
      return connection;
    }
    failure = failure_of(*connection, call, Kind::unreachable, what());
    if (failure.kind == Kind::stopped || steady_now() >= deadline) break;
  }
  return failure;
}

std::optional<ClientError> Dialer::open_tunnel(TcpConnection& connection,
                                               const HttpCall& call) const {
  connection.write(fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n",
                               host_and_port(call.url), proxy_authorization()));
  const auto head = read_response_head(connection, call);
  if (!head) return head.error();
  if (head->status < 300) return std::nullopt;
  return proxy_refusal(call.url, head->status);
}

std::string Dialer::proxy_authorization() const {
  if (!proxy_ || proxy_->credentials.empty()) return "";
  return fmt::format("Proxy-Authorization: Basic {}\r\n", to_base64(proxy_->credentials));
}

Result<TlsContext> Dialer::tls_context() {
  const MutexLock lock(mutex_);
  if (tls_context_) return tls_context_;
  auto made = client_tls_context(policy_);
  if (made) tls_context_ = *made;
  return made;
}

}  // namespace ukebako::net
