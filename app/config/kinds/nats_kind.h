// The keys of a `nats` destination. Immutable once loaded, so safe from any thread.
#pragma once

#include <vector>

#include "config/kinds/kind.h"
#include "model/text_template.h"
#include "net/client/client_policy.h"
#include "net/nats/credentials.h"
#include "net/nats/server.h"

namespace ukebako::config {

struct NatsKind {
  net::ClientPolicy policy;
  std::vector<net::nats::Server> servers;
  TextTemplate subject;
  net::nats::Credentials credentials;

  static constexpr KindTraits kTraits{.name = "nats",
                                      .concurrency = 8,
                                      .has_output = false,
                                      .takes_transform = true,
                                      .merges_receivers = true};
  static NatsKind read(Table& table, const Config& config, const Destination& destination);
};

}  // namespace ukebako::config
