#include "net/nats/publication.h"

#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::net::nats {
namespace {

// JetStream's numbers for its errors.
constexpr std::int64_t kAccountLimitExceeded = 10002;
constexpr std::int64_t kInsufficientResources = 10023;
constexpr std::int64_t kMessageTooLarge = 10054;
constexpr std::int64_t kStoreFailed = 10077;
constexpr std::int64_t kHeadersTooLarge = 10097;

std::string text_in(const Result<JsonView>& json, std::string_view pointer) {
  const std::optional<JsonView> value = json ? json->at(pointer) : std::nullopt;
  return value ? value->text() : "";
}

PublishError stream_error(std::int64_t code, std::string_view description) {
  using enum PublishError::Kind;
  const std::string cause = in_quotes(description);
  if (code == kMessageTooLarge || code == kHeadersTooLarge) {
    return {too_large, Message("nats.over_stream_limit",
                               "The message is larger than the stream allows: {cause}.", cause)};
  }
  // A limit of the stream has the same number as a fault of the disk.
  if (code == kAccountLimitExceeded || code == kInsufficientResources ||
      (code == kStoreFailed && description.starts_with("maximum "))) {
    return {refused, Message("nats.full",
                             "The stream is full: {cause}. Let its consumers catch up, or raise "
                             "its limits.",
                             cause)};
  }
  return {refused, Message("nats.stream_error", "The stream refused the message: {cause}.", cause)};
}

}  // namespace

PublishResult read_acknowledgement(std::string_view head, std::string_view body) {
  using enum PublishError::Kind;
  if (head.starts_with("NATS/1.0 503")) {
    return PublishError{no_stream,
                        Message("nats.no_stream",
                                "No stream takes the subject. Create one for it; if there "
                                "is one, it has no leader at the moment.")};
  }
  const Result<JsonView> json = JsonView::parse(body);
  if (json && json->at("/error")) {
    return stream_error(parse_integer(text_in(json, "/error/err_code")).value_or(0),
                        text_in(json, "/error/description"));
  }
  Acknowledgement answer{.stream = text_in(json, "/stream"),
                         .sequence = parse_integer(text_in(json, "/seq")).value_or(0),
                         .is_duplicate = text_in(json, "/duplicate") == "true"};
  if (!answer.stream.empty() && answer.sequence > 0) return answer;
  // Some versions say this of a copy that is still being replicated, and may yet be dropped.
  if (answer.is_duplicate) {
    return PublishError{refused, Message("nats.not_stored_yet",
                                         "The stream has seen this message id, but has not stored "
                                         "the message yet.")};
  }
  return PublishError{refused, Message("nats.not_a_stream",
                                       "The answer is not a stream's acknowledgement. Another "
                                       "subscriber answers on the subject.")};
}

}  // namespace ukebako::net::nats
