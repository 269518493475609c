// Publishes to JetStream through the address guard, on whichever server of a cluster answers.
// Safe from any thread: each publication under way has a connection of its own.
#pragma once

#include <memory>
#include <vector>

#include "base/mutex.h"
#include "net/client/dialer.h"
#include "net/nats/connection.h"

namespace ukebako::net::nats {

class Publisher {
 public:
  // Cheap: connections are made when they are needed. `resolver` outlives the publisher.
  Publisher(std::vector<Server> servers, Credentials credentials, ClientPolicy policy,
            const Resolver& resolver);

  // It may be sent twice, so it needs a Nats-Msg-Id.
  PublishResult publish(const Publication& publication, const TimeLimit& limit);

 private:
  struct IdleConnection {
    SteadyTime since;
    std::unique_ptr<Connection> connection;
  };

  Result<std::unique_ptr<Connection>, PublishError> connect(const TimeLimit& limit);
  PublishResult publish_on(std::unique_ptr<Connection> connection, const Publication& publication,
                           const TimeLimit& limit);
  std::unique_ptr<Connection> take_idle();
  void learn(const std::vector<Server>& announced);
  void avoid(const Server& server);

  const Credentials credentials_;
  Dialer dialer_;
  Mutex mutex_;
  std::vector<Server> servers_ ABSL_GUARDED_BY(mutex_);       // in the order to try them
  std::vector<IdleConnection> idle_ ABSL_GUARDED_BY(mutex_);  // oldest first
};

}  // namespace ukebako::net::nats
