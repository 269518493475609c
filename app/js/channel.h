// Messages between the server and a child process, over a socket. Both ends are the same
// executable, so the format needs no version. They take turns to send. For one thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/function_ref.h"
#include "js/value.h"

namespace ukebako::js {

struct Message {
  enum class Type : char {
    load,           // to the child, once: the memory limit, then each SourceFile as a list
    ready,          // from the child, once
    call,           // `text` names an export of main.js, or, from the child, a host function
    value,          // what a call returned
    exception,      // what it threw: `text` is the message; from the child, the stack follows
    out_of_memory,  // like an exception
  };

  Type type;
  std::string text;
  List values;
};

class Channel {
 public:
  // Asked at each `check_interval` of a wait, and between the chunks of a long message.
  using KeepWaiting = FunctionRef<bool()>;

  explicit Channel(Descriptor socket, std::optional<Duration> check_interval = std::nullopt)
      : socket_(std::move(socket)), check_interval_(check_interval) {}

  // Does nothing once the other end has gone, which receive() then finds.
  void send(Message::Type type, std::string_view text, const List& values,
            KeepWaiting keep_waiting) const;

  // No value if the other end has gone, or the wait was given up. Throws on a malformed message.
  std::optional<Message> receive(KeepWaiting keep_waiting) const;

  void stop_sending() const;
  bool is_open() const;

 private:
  void wait_for(short event) const;

  Descriptor socket_;
  std::optional<Duration> check_interval_;
};

}  // namespace ukebako::js
