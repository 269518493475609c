// A message for JetStream, and what comes of publishing it. Plain values, not synchronised.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/message.h"
#include "base/result.h"
#include "model/http_message.h"

namespace ukebako::net::nats {

// The caller sees to it that the subject has no white space, and the headers no line end.
struct Publication {
  std::string subject;
  Headers headers;
  std::string_view body;
};

struct Acknowledgement {
  std::string stream;
  std::int64_t sequence = 0;
  bool is_duplicate = false;  // nothing was stored, and `sequence` is that of the first copy
};

struct PublishError {
  enum class Kind {
    unreachable,  // no server took the connection and the credentials, so nothing was sent
    lost,         // the connection ended
    timed_out,
    no_stream,  // that this server can reach
    refused,    // for now: a full stream, or no permission
    too_large,
    stopped,
  };
  Kind kind;
  Message message;  // sentences, which hold nothing of the publication
};

using PublishResult = Result<Acknowledgement, PublishError>;

// What the answer to a publication means. `head` is empty if the answer has no headers.
PublishResult read_acknowledgement(std::string_view head, std::string_view body);

}  // namespace ukebako::net::nats
