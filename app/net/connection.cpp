#include "net/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <new>

#include "base/units.h"
#include "net/tls.h"

namespace ukebako::net {
namespace {

// Long enough for a busy sender's next request, which then needs no hand-over between threads.
constexpr timeval kMoment = {.tv_sec = 0, .tv_usec = 20'000};

int as_int(std::size_t size) { return static_cast<int>(std::min<std::size_t>(size, INT_MAX)); }

bool would_block(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

Connection::Connection(Descriptor socket) : socket_(std::move(socket)), tls_(nullptr, SSL_free) {
  const int on = 1;
  setsockopt(descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Connection::~Connection() = default;

bool Connection::connect(const Endpoint& endpoint) {
  sockaddr_storage address{};
  const socklen_t length = endpoint.store(address);
  int error = ::connect(descriptor(), reinterpret_cast<sockaddr*>(&address), length) ? errno : 0;
  if (error == EINPROGRESS) {
    if (!await(POLLOUT)) return false;
    socklen_t size = sizeof error;
    getsockopt(descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) fail(Trouble::broken, system_message(error));
  return error == 0;
}

// OpenSSL's own socket I/O would raise SIGPIPE and know nothing of the deadline.
const BIO_METHOD* Connection::socket_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "connection");
    BIO_meth_set_read(made, [](BIO* bio, char* buffer, int size) {
      const ssize_t count = static_cast<Connection*>(BIO_get_data(bio))->read_socket(buffer, size);
      BIO_clear_retry_flags(bio);
      if (would_block(count)) BIO_set_retry_read(bio);
      if (count == 0) BIO_set_flags(bio, BIO_FLAGS_IN_EOF);
      return static_cast<int>(count);
    });
    BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
      const ssize_t count = static_cast<Connection*>(BIO_get_data(bio))->write_socket(bytes, size);
      BIO_clear_retry_flags(bio);
      if (would_block(count)) BIO_set_retry_write(bio);
      return static_cast<int>(count);
    });
    BIO_meth_set_ctrl(made, [](BIO* bio, int command, long, void*) -> long {
      if (command == BIO_CTRL_EOF) return BIO_test_flags(bio, BIO_FLAGS_IN_EOF) != 0;
      return command == BIO_CTRL_FLUSH;
    });
    return made;
  }();
  return method;
}

void Connection::start_tls(SSL_CTX& context) {
  tls_.reset(SSL_new(&context));
  BIO* bio = tls_ ? BIO_new(socket_method()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  SSL_set_bio(tls_.get(), bio, bio);
}

void Connection::accept_tls(SSL_CTX& context) {
  start_tls(context);
  SSL_set_accept_state(tls_.get());
}

bool Connection::connect_tls(SSL_CTX& context, const Url& url) {
  start_tls(context);
  X509_VERIFY_PARAM* wanted = SSL_get0_param(tls_.get());
  X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const auto address = url.literal();
  const std::string name = url.host.substr(0, url.host.find_last_not_of('.') + 1);
  const bool is_named = address ? X509_VERIFY_PARAM_set1_ip_asc(wanted, address->text().c_str())
                                : SSL_set_tlsext_host_name(tls_.get(), name.c_str()) &&
                                      X509_VERIFY_PARAM_set1_host(wanted, name.c_str(), 0);
  Progress progress = is_named ? Progress::blocked : fail(Trouble::tls, take_tls_error());
  while (progress == Progress::blocked) {
    ERR_clear_error();
    progress = judge(SSL_connect(tls_.get()), POLLIN);
    if (progress == Progress::blocked && !await(blocked_on_)) return false;
  }
  return progress == Progress::made;
}

// The deadline is checked here too, since a peer that never pauses never makes us wait.
ssize_t Connection::read_socket(char* buffer, std::size_t size) {
  if (steady_now() < deadline_) {
    return recv(descriptor(), buffer, size, may_block_ ? 0 : MSG_DONTWAIT);
  }
  errno = ETIME;
  return -1;
}

ssize_t Connection::write_socket(const char* bytes, std::size_t size) {
  return send(descriptor(), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

// Reads the result of a call to OpenSSL or to the system, whichever this connection uses.
Connection::Progress Connection::judge(ssize_t result, short events) {
  if (result > 0) return Progress::made;
  const int system_error = errno;
  bool is_blocked = would_block(result);
  bool is_closed = result == 0;
  if (tls_) {
    const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
    if (error == SSL_ERROR_SSL) {
      const long verdict = SSL_get_verify_result(tls_.get());
      const std::string reason = take_tls_error();
      return fail(Trouble::tls,
                  verdict == X509_V_OK ? reason : X509_verify_cert_error_string(verdict));
    }
    is_blocked = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
    is_closed = error == SSL_ERROR_ZERO_RETURN;
    events = error == SSL_ERROR_WANT_WRITE ? POLLOUT : POLLIN;
  }
  blocked_on_ = events;
  if (is_blocked) return Progress::blocked;
  if (is_closed) return fail(Trouble::closed, "the connection was closed");
  if (system_error == ETIME) return fail(Trouble::timed_out, "time ran out");
  return fail(Trouble::broken, system_message(system_error));
}

Connection::Progress Connection::fail(Trouble trouble, std::string cause) {
  trouble_ = trouble;
  cause_ = std::move(cause);
  return Progress::failed;
}

Connection::Progress Connection::receive() {
  // Left uninitialised, and copied from, so that memory is touched only for bytes that came.
  std::array<char, 16 * kKiB> buffer;
  if (tls_) ERR_clear_error();
  const ssize_t count = tls_ ? SSL_read(tls_.get(), buffer.data(), as_int(buffer.size()))
                             : read_socket(buffer.data(), buffer.size());
  const Progress progress = judge(count, POLLIN);
  if (progress == Progress::made) {
    input_.erase(0, std::exchange(consumed_, 0));
    input_.append(buffer.data(), count);
  }
  return progress;
}

Connection::Progress Connection::receive_soon() {
  if (!has_read_timeout_) {
    has_read_timeout_ =
        setsockopt(descriptor(), SOL_SOCKET, SO_RCVTIMEO, &kMoment, sizeof kMoment) == 0;
  }
  may_block_ = has_read_timeout_;
  const Progress progress = receive();
  may_block_ = false;
  return progress;
}

bool Connection::fill() {
  Progress progress = stop_.stop_requested() ? fail(Trouble::stopped, "stopped") : receive();
  if (progress == Progress::blocked) shed_memory();
  while (progress == Progress::blocked && await(blocked_on_)) progress = receive();
  return progress == Progress::made;
}

void Connection::shed_memory() {
  if (!input().empty()) return;
  std::string().swap(input_);
  consumed_ = 0;
}

bool Connection::write(std::string_view bytes, Duration stall) {
  if (stall > 0ms) deadline_ = steady_now() + stall;
  while (!bytes.empty()) {
    if (tls_) ERR_clear_error();
    const ssize_t count = tls_ ? SSL_write(tls_.get(), bytes.data(), as_int(bytes.size()))
                               : write_socket(bytes.data(), bytes.size());
    const Progress progress = judge(count, POLLOUT);
    if (progress == Progress::made) {
      bytes.remove_prefix(count);
      if (stall > 0ms) deadline_ = steady_now() + stall;
    } else if (progress == Progress::failed || !await(blocked_on_)) {
      return false;
    }
  }
  return true;
}

void Connection::finish_writing() {
  if (tls_ && SSL_is_init_finished(tls_.get()) && trouble_ == Trouble::none) {
    SSL_shutdown(tls_.get());
  }
  tls_.reset();
  consume(input().size());
  shutdown(descriptor(), SHUT_WR);
}

Connection::Progress Connection::discard() {
  return judge(recv(descriptor(), nullptr, kMiB, MSG_DONTWAIT | MSG_TRUNC), POLLIN);
}

void Connection::reset_on_close(bool resets) {
  const linger option{.l_onoff = resets ? 1 : 0, .l_linger = 0};
  setsockopt(descriptor(), SOL_SOCKET, SO_LINGER, &option, sizeof option);
}

bool Connection::await(short events) {
  // Shutting the socket down wakes poll(). One that waits for input can still answer afterwards.
  const std::stop_callback wake(
      stop_, [&] { shutdown(descriptor(), (events & POLLOUT) != 0 ? SHUT_RDWR : SHUT_RD); });
  pollfd watched{.fd = descriptor(), .events = events};
  for (bool is_ready = false; !stop_.stop_requested();) {
    if (is_ready) return true;
    const auto left = std::chrono::ceil<Duration>(deadline_ - steady_now());
    if (left <= 0ms) {
      fail(Trouble::timed_out, "time ran out");
      return false;
    }
    is_ready = poll(&watched, 1, as_int(left.count())) > 0;
  }
  fail(Trouble::stopped, "stopped");
  return false;
}

}  // namespace ukebako::net
