// The address of a NATS server. A plain value, not synchronised.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "net/client/client_policy.h"
#include "net/url.h"

namespace ukebako::net::nats {

struct Server {
  Url url;                     // in the dialer's terms: `is_https` means that TLS is required
  std::string certified_name;  // the host that its certificate must name
  bool is_announced = false;   // by the cluster, as opposed to configured

  // From tls://HOST:PORT or nats://HOST:PORT. An error repeats no part of the text.
  static Result<Server> parse(std::string_view text);

  // The server that this one announced as HOST:PORT. The first announcement comes before TLS
  // begins, so anyone on the way could have written it. That is why the other server must prove the
  // same name as this one before it gets the credentials.
  std::optional<Server> announced(std::string_view authority) const;

  // What the address alone shows to the guard, without asking DNS.
  Result<> check(const ClientPolicy& policy) const;

  bool operator==(const Server& other) const {
    return url.host == other.url.host && url.port == other.url.port;
  }
};

}  // namespace ukebako::net::nats
