// The `nats` destination: publishes an event's stored bytes or their transform to JetStream.
#include "base/message.h"
#include "base/utf8.h"
#include "destinations/nats_message.h"
#include "net/nats/publisher.h"

namespace ukebako::destinations {
namespace {

Outcome outcome_of_publishing(const net::nats::Acknowledgement& answer) {
  const std::string stream = in_quotes(answer.stream);
  if (answer.is_duplicate) {
    return {Verdict::ok, Message("nats.duplicate",
                                 "A duplicate, so not stored again: the stream {stream} has this "
                                 "message id as number {sequence}.",
                                 stream, answer.sequence)};
  }
  return {Verdict::ok, Message("nats.stored", "Stored in the stream {stream} as number {sequence}.",
                               stream, answer.sequence)};
}

Outcome outcome_of_publishing(const net::nats::PublishError& error, std::string_view subject) {
  using enum net::nats::PublishError::Kind;
  Outcome outcome{Verdict::retry, error.message};
  switch (error.kind) {
    case stopped: return {Verdict::interrupted, error.message};
    case too_large: return {Verdict::permanent, error.message};
    case unreachable: outcome.failure_kind = FailureKind::unreachable; return outcome;
    case lost:
    case timed_out: outcome.failure_kind = FailureKind::down; break;
    case no_stream:
    case refused: outcome.failure_kind = FailureKind::error_status; break;
  }
  outcome.private_summary = error.message.then(
      Message("nats.subject_is", "The subject is {subject}.", in_quotes(subject, 200)));
  return outcome;
}

class NatsDestination : public Destination {
 public:
  NatsDestination(const config::NatsKind& nats, const Setup& setup)
      : config_(setup.config),
        subject_(nats.subject),
        timeout_(setup.settings.timeout),
        publisher_(nats.servers, nats.credentials, nats.policy, setup.resolver) {}

  Outcome attempt(const Attempt& attempt) override {
    const Result<net::nats::Publication> message = message_for(attempt);
    if (!message) return {Verdict::permanent, message.error().message};
    const net::nats::PublishResult result = publisher_.publish(*message, {timeout_, attempt.stop});
    return result ? outcome_of_publishing(*result)
                  : outcome_of_publishing(result.error(), message->subject);
  }

  Result<Preview, Outcome> preview(const Attempt& attempt) override {
    const Result<net::nats::Publication> message = message_for(attempt);
    if (!message) return Outcome{Verdict::permanent, message.error().message};
    return Preview{"PUB " + message->subject, message->headers, attempt.body()};
  }

 private:
  Result<net::nats::Publication> message_for(const Attempt& attempt) const {
    return nats_message(attempt, subject_, config_.source(attempt.event.source));
  }

  const config::Config& config_;
  const TextTemplate& subject_;
  const Duration timeout_;
  net::nats::Publisher publisher_;
};

}  // namespace

std::unique_ptr<Destination> make_destination(const config::NatsKind& kind, const Setup& setup) {
  return std::make_unique<NatsDestination>(kind, setup);
}

}  // namespace ukebako::destinations
