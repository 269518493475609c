#include "net/nats/publisher.h"

#include <algorithm>
#include <random>
#include <utility>

#include "base/message.h"

namespace ukebako::net::nats {
namespace {

// A server that hangs must leave time for the next.
constexpr Duration kTimeToOpen = 3s;

// Well within the time for which servers bear an unanswered ping, and firewalls a silent
// connection.
constexpr Duration kLongestIdle = 60s;

constexpr std::size_t kMaxFailuresNamed = 5;

}  // namespace

Publisher::Publisher(std::vector<Server> servers, Credentials credentials, ClientPolicy policy,
                     const Resolver& resolver)
    : credentials_(std::move(credentials)),
      dialer_(std::move(policy), resolver),
      servers_(std::move(servers)) {
  // So that receivers with the same configuration spread over the cluster.
  std::shuffle(servers_.begin(), servers_.end(), std::random_device());
}

PublishResult Publisher::publish(const Publication& publication, const TimeLimit& limit) {
  using enum PublishError::Kind;
  if (std::unique_ptr<Connection> idle = take_idle()) {
    PublishResult result = publish_on(std::move(idle), publication, limit);
    // Since that connection was made, its server may have gone, or raised its max_payload.
    if (result || (result.error().kind != lost && result.error().kind != too_large)) return result;
  }
  auto connection = connect(limit);
  if (!connection) return connection.error();
  return publish_on(*std::move(connection), publication, limit);
}

Result<std::unique_ptr<Connection>, PublishError> Publisher::connect(const TimeLimit& limit) {
  const std::vector<Server> servers = [this] {
    const MutexLock lock(mutex_);
    return servers_;
  }();
  std::vector<Message> failures;
  for (const Server& server : servers) {
    const bool takes_the_rest =
        &server == &servers.back() || steady_now() + kTimeToOpen >= limit.deadline;
    auto connection = std::make_unique<Connection>(server, credentials_);
    const Result<> opened =
        connection->open(dialer_, takes_the_rest ? limit : TimeLimit{kTimeToOpen, limit.stop});
    if (opened) return connection;
    if (limit.stop.stop_requested()) {
      return PublishError{PublishError::Kind::stopped,
                          Message("net.stopped_before_sending", "Stopped before sending.")};
    }
    avoid(server);
    const Message& failure = opened.error().message;
    if (failures.size() < kMaxFailuresNamed && std::ranges::count(failures, failure) == 0) {
      failures.push_back(failure);
    }
    if (steady_now() >= limit.deadline) break;
  }
  return PublishError{PublishError::Kind::unreachable, Message::sentences(failures)};
}

PublishResult Publisher::publish_on(std::unique_ptr<Connection> connection,
                                    const Publication& publication, const TimeLimit& limit) {
  using enum PublishError::Kind;
  PublishResult result = connection->publish(publication, limit);
  learn(connection->take_announced());
  if (result || result.error().kind == refused) {
    const MutexLock lock(mutex_);
    idle_.push_back({steady_now(), std::move(connection)});
  } else if (const auto kind = result.error().kind;
             kind == lost || kind == timed_out || kind == no_stream) {
    // A server that is cut off from its cluster still takes connections, but finds no stream.
    avoid(connection->server());
  }
  return result;
}

std::unique_ptr<Connection> Publisher::take_idle() {
  const SteadyTime oldest = steady_now() - kLongestIdle;
  const MutexLock lock(mutex_);
  std::erase_if(idle_, [&](const IdleConnection& idle) { return idle.since < oldest; });
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> newest = std::move(idle_.back().connection);
  idle_.pop_back();
  return newest;
}

// An announcement replaces the one before. Configured servers always stay.
void Publisher::learn(const std::vector<Server>& announced) {
  if (announced.empty()) return;
  const MutexLock lock(mutex_);
  std::erase_if(servers_, [&](const Server& known) {
    return known.is_announced && std::count(announced.begin(), announced.end(), known) == 0;
  });
  for (const Server& server : announced) {
    if (std::count(servers_.begin(), servers_.end(), server) == 0) servers_.push_back(server);
  }
}

// It is tried last from now on, and its other connections are not trusted.
void Publisher::avoid(const Server& server) {
  const MutexLock lock(mutex_);
  std::stable_partition(servers_.begin(), servers_.end(),
                        [&](const Server& known) { return known != server; });
  std::erase_if(idle_,
                [&](const IdleConnection& idle) { return idle.connection->server() == server; });
}

}  // namespace ukebako::net::nats
