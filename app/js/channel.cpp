#include "js/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace ukebako::js {
namespace {

// A message is its length, its type, its text and its values. A value is a tag and its content.
using Length = std::uint64_t;
enum class Tag : char { null, flag, number, text, time, bytes, list };

struct Encoder {
  template <typename T>
  void put(T scalar) {
    out.append(reinterpret_cast<const char*>(&scalar), sizeof scalar);
  }
  void put(std::string_view text) {
    put(Length{text.size()});
    out.append(text);
  }
  void put(const List& list) {
    put(Length{list.size()});
    for (const Value& value : list) std::visit(*this, value.variant);
  }
  template <typename T>
  void put(Tag tag, const T& content) {
    put(tag);
    put(content);
  }

  void operator()(std::monostate /*null*/) { put(Tag::null); }
  void operator()(bool flag) { put(Tag::flag, flag); }
  void operator()(double number) { put(Tag::number, number); }
  void operator()(const std::string& text) { put(Tag::text, std::string_view(text)); }
  void operator()(Time time) { put(Tag::time, to_unix_ms(time)); }
  void operator()(const Bytes& bytes) { put(Tag::bytes, std::string_view(bytes.data)); }
  void operator()(const List& list) { put(Tag::list, list); }

  std::string out;
};

// It trusts nothing, since a child whose memory is damaged may send anything.
struct Decoder {
  static void require(bool condition) {
    if (!condition) throw std::runtime_error("a message is malformed");
  }

  std::string_view take(Length size) {
    require(size <= rest.size());
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T get() {
    T scalar{};
    std::memcpy(&scalar, take(sizeof scalar).data(), sizeof scalar);
    return scalar;
  }

  std::string text() { return std::string(take(get<Length>())); }

  List list(int depth) {
    constexpr int kMaxDepth = 16;
    require(depth <= kMaxDepth);
    List values;
    for (auto left = get<Length>(); left > 0; --left) values.push_back(value(depth));
    return values;
  }

  Value value(int depth) {
    switch (const Tag tag = get<Tag>()) {
      case Tag::flag: return get<char>() != 0;
      case Tag::number: return get<double>();
      case Tag::text: return text();
      case Tag::time: return from_unix_ms(get<std::int64_t>());
      case Tag::bytes: return Bytes{text()};
      case Tag::list: return list(depth + 1);
      default: require(tag == Tag::null); return {};
    }
  }

  std::string_view rest;
};

bool can_continue(ssize_t count) {
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace

void Channel::send(Message::Type type, std::string_view text, const List& values,
                   KeepWaiting keep_waiting) const {
  Encoder encoder;
  encoder.put(Length{0});
  encoder.put(type);
  encoder.put(text);
  encoder.put(values);
  const Length length = encoder.out.size();
  std::memcpy(encoder.out.data(), &length, sizeof length);

  for (std::string_view rest = encoder.out;; wait_for(POLLOUT)) {
    const ssize_t count =
        ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    rest.remove_prefix(std::max<ssize_t>(count, 0));
    if (rest.empty() || !can_continue(count) || !keep_waiting()) return;
  }
}

std::optional<Message> Channel::receive(KeepWaiting keep_waiting) const {
  constexpr Length kMaxLength = 1024 * kMiB;
  std::array<char, 16 * kKiB> chunk;
  std::string bytes;
  for (Length length = kMaxLength;;) {
    // A wait in recv() would also be woken each time that the other end reads.
    wait_for(POLLIN);
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (!can_continue(count)) return std::nullopt;
    bytes.append(chunk.data(), std::max<ssize_t>(count, 0));
    if (bytes.size() >= sizeof length) {
      length = Decoder{bytes}.get<Length>();
      Decoder::require(length <= kMaxLength);
      bytes.reserve(length);
    }
    if (bytes.size() >= length) break;
    if (!keep_waiting()) return std::nullopt;
  }
  Decoder decoder{std::string_view(bytes).substr(sizeof(Length))};
  return Message{decoder.get<Message::Type>(), decoder.text(), decoder.list(0)};
}

void Channel::wait_for(short event) const {
  pollfd watched{socket_.get(), event};
  poll(&watched, 1, check_interval_ ? static_cast<int>(check_interval_->count()) : -1);
}

void Channel::stop_sending() const { shutdown(socket_.get(), SHUT_WR); }

bool Channel::is_open() const {
  pollfd watched{socket_.get(), POLLRDHUP};
  return poll(&watched, 1, 0) == 0;
}

}  // namespace ukebako::js
