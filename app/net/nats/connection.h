// A connection to a NATS server, which speaks the part of the protocol that publishing needs. It
// has one publication under way at most, and no thread: the server's pings and announcements are
// read while it waits for an answer. For one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/json_view.h"
#include "net/client/dialer.h"
#include "net/nats/credentials.h"
#include "net/nats/publication.h"
#include "net/nats/server.h"

namespace ukebako::net::nats {

// What ends a wait for the server.
struct TimeLimit {
  Duration timeout;
  std::stop_token stop;
  SteadyTime deadline = steady_now() + timeout;
};

class Connection {
 public:
  // `credentials` outlive the connection.
  Connection(Server server, const Credentials& credentials)
      : server_(std::move(server)), credentials_(credentials) {}

  // Connects and signs in. An error is a sentence that names the server.
  Result<> open(Dialer& dialer, const TimeLimit& limit);

  // After any error but `refused`, the connection is of no more use.
  PublishResult publish(const Publication& publication, const TimeLimit& limit);

  const Server& server() const { return server_; }

  // The servers of the cluster, if they have been announced since the last call.
  std::vector<Server> take_announced() { return std::exchange(announced_, {}); }

 private:
  // One line from the server, with the message that follows it, if any.
  struct Operation {
    std::string name;
    std::string arguments;
    std::string head;
    std::string body;
  };

  Result<> sign_in(const JsonView& info);
  Result<Operation, PublishError> read_operation();
  Result<Operation, PublishError> read_answer();  // the next that is not only the server's upkeep
  void take_info(const JsonView& info);

  PublishError error_of(const Operation& error) const;
  PublishError no_answer() const;
  PublishError not_nats() const;
  std::string host() const { return server_.url.authority(); }

  Server server_;
  const Credentials& credentials_;
  HttpCall call_;  // the server and the time limit, in the dialer's terms
  std::unique_ptr<TcpConnection> tcp_;
  std::string inbox_;  // where answers come, but for the number of the publication
  std::uint64_t publications_ = 0;
  std::size_t max_payload_ = SIZE_MAX;
  std::vector<Server> announced_;
};

}  // namespace ukebako::net::nats
