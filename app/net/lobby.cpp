#include "net/lobby.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace ukebako::net {
namespace {

// Before this, an honest sender's bytes may simply be on their way.
constexpr Duration kSafeFromEviction = 50ms;

}  // namespace

Lobby::Lobby()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!epoll_ || !bell_ || !watch(EPOLL_CTL_ADD, bell_.get(), EPOLLIN | EPOLLET, kBellTicket)) {
    throw std::system_error(errno, std::generic_category(), "Cannot watch connections");
  }
}

bool Lobby::watch(int operation, int descriptor, std::uint32_t events, std::uint64_t ticket) const {
  epoll_event event{.events = events, .data = {.u64 = ticket}};
  return epoll_ctl(epoll_.get(), operation, descriptor, &event) == 0;
}

void Lobby::park(std::shared_ptr<Visitor> visitor) {
  Connection& connection = visitor->connection;
  connection.shed_memory();
  const int descriptor = connection.descriptor();
  const std::uint32_t events =
      EPOLLONESHOT | (connection.blocked_on() == POLLOUT ? EPOLLOUT : EPOLLIN);
  const std::lock_guard lock(mutex_);
  const std::uint64_t ticket = ++last_ticket_;
  if (watch(EPOLL_CTL_MOD, descriptor, events, ticket) ||
      watch(EPOLL_CTL_ADD, descriptor, events, ticket)) {
    seats_.emplace(ticket, Seat{steady_now(), descriptor, std::move(visitor)});
  }
}

Lobby::Dawdling::Dawdling(Lobby& lobby, int descriptor) : lobby_(lobby) {
  const std::lock_guard lock(lobby_.mutex_);
  ticket_ = ++lobby_.last_ticket_;
  lobby_.seats_.emplace(ticket_, Seat{steady_now(), descriptor, nullptr});
}

Lobby::Dawdling::~Dawdling() {
  const std::lock_guard lock(lobby_.mutex_);
  lobby_.seats_.erase(ticket_);
}

void Lobby::watch_listener(int descriptor, bool watched) {
  watch(watched ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, descriptor, EPOLLIN, kListenerTicket);
}

void Lobby::wake() { eventfd_write(bell_.get(), 1); }

Lobby::News Lobby::wait(Duration at_most) {
  std::array<epoll_event, 256> events{};
  const int count =
      epoll_wait(epoll_.get(), events.data(), events.size(), static_cast<int>(at_most.count()));
  News news;
  const std::lock_guard lock(mutex_);
  for (int i = 0; i < count; ++i) {
    const std::uint64_t ticket = events[i].data.u64;
    news.has_arrivals |= ticket == kListenerTicket;
    if (auto seat = seats_.extract(ticket)) news.ready.push_back(std::move(seat.mapped().visitor));
  }
  return news;
}

Lobby::Visitors Lobby::take_if(FunctionRef<bool(const Visitor&, SteadyTime)> is_due) {
  Visitors due;
  const std::lock_guard lock(mutex_);
  std::erase_if(seats_, [&](const auto& entry) {
    const Seat& seat = entry.second;
    if (!seat.visitor || !is_due(*seat.visitor, seat.since)) return false;
    due.push_back(seat.visitor);
    return true;
  });
  return due;
}

bool Lobby::evict(Need need) {
  const std::lock_guard lock(mutex_);
  const auto oldest = std::find_if(seats_.begin(), seats_.end(), [&](const auto& entry) {
    return need == Need::descriptor || !entry.second.visitor;
  });
  if (oldest == seats_.end() || steady_now() - oldest->second.since < kSafeFromEviction) {
    return false;
  }
  // A thread that is waiting for it wakes, and a request that is already whole is still answered.
  shutdown(oldest->second.descriptor, SHUT_RD);
  seats_.erase(oldest);
  return true;
}

}  // namespace ukebako::net
