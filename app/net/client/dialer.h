// Opens connections where a policy allows, directly or through its proxy, and reads the heads of
// responses. Safe from any thread.
#pragma once

#include <memory>
#include <optional>

#include "base/mutex.h"
#include "net/client/client.h"
#include "net/head.h"
#include "net/tcp_connection.h"
#include "net/tls.h"

namespace ukebako::net {

struct ResponseHead : Head {
  int status = 0;

  // Past its status, which still counts: to miss a 200 would be to deliver the event again.
  bool is_malformed = false;
};

// Why a call on the connection failed. `what` begins a sentence, such as "No answer came from
// example.com", and `kind` holds unless the call was stopped or timed out.
ClientError failure_of(const TcpConnection& connection, const HttpCall& call,
                       ClientError::Kind kind, const Message& what);

// The next response's head, passing over interim ones such as 100 Continue.
Result<ResponseHead, ClientError> read_response_head(TcpConnection& connection,
                                                     const HttpCall& call);

class Dialer {
 public:
  using DialResult = Result<std::unique_ptr<TcpConnection>, ClientError>;

  Dialer(ClientPolicy policy, const Resolver& resolver);

  const ClientPolicy& policy() const { return policy_; }

  // A connection that is ready for the call's request.
  DialResult dial(const HttpCall& call, SteadyTime deadline);

  // The two steps of that, for a protocol in which the server speaks before TLS begins. With a
  // proxy, the connection is always a tunnel.
  DialResult dial_without_tls(const HttpCall& call, SteadyTime deadline) const;
  std::optional<ClientError> start_tls(TcpConnection& connection, const HttpCall& call,
                                       const std::string& certified_name);

  // The line that tells the proxy who we are, or "".
  std::string proxy_authorization() const;

 private:
  DialResult connect_to_first_hop(const HttpCall& call, SteadyTime deadline) const;
  DialResult connect(const Url& url, const ClientPolicy& policy, const HttpCall& call,
                     SteadyTime deadline) const;
  std::optional<ClientError> open_tunnel(TcpConnection& connection, const HttpCall& call) const;
  Result<TlsContext> tls_context();

  const ClientPolicy policy_;
  const Resolver& resolver_;
  const Result<Url> proxy_;
  Mutex mutex_;
  TlsContext tls_context_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ukebako::net
