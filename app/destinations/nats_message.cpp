#include "destinations/nats_message.h"

#include <fmt/core.h>

#include "base/calendar.h"
#include "base/text.h"
#include "net/head.h"
#include "providers/forwarded_query.h"
#include "providers/sign.h"

namespace ukebako::destinations {
namespace {

// By default a server ends the connection at a line of 4 KiB.
constexpr std::size_t kMaxSubject = 2 * kKiB;

std::string percent_encode_if(std::string_view text, FunctionRef<bool(unsigned char)> is_unsafe) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    encoded += is_unsafe(byte) ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  return encoded;
}

// Dots stay, so that "invoice.paid" is two words. A dollar sign starts the server's own subjects.
std::string for_subject(std::string_view value) {
  const auto is_unsafe = [](unsigned char c) {
    return c <= ' ' || c > '~' || c == '*' || c == '>' || c == '$' || c == '%';
  };
  return join(split(value.substr(0, kMaxSubject + 1), '.'), ".", [&](std::string_view word) {
    return word.empty() ? "_" : percent_encode_if(word, is_unsafe);
  });
}

// Some servers look for their own headers anywhere in the block, not only at the start of a line.
// There, "Nats-Rollup: all" inside a value or at the end of a name would empty the stream.
std::string for_nats_header(std::string_view value) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  return replace_all(percent_encode_if(value, is_control), "Nats-", "Nats%2D");
}

bool can_pass_on(std::string_view name) {
  return net::is_token(name) && to_lower(name).find("nats-") == std::string::npos &&
         !starts_with_ignoring_case(name, "Ukebako-");
}

Headers facts_of(const Event& event) {
  const Envelope& envelope = event.envelope;
  Headers facts{{"Ukebako-Source", event.source},
                {"Ukebako-Event-Id", envelope.id},
                {"Ukebako-Received-At", to_rfc3339(event.received_at)}};
  if (!envelope.type.empty()) facts.add("Ukebako-Event-Type", envelope.type);
  if (envelope.version) facts.add("Ukebako-Version", *envelope.version);
  if (envelope.entity) facts.add("Ukebako-Entity", *envelope.entity);
  if (envelope.sequence) facts.add("Ukebako-Sequence", std::to_string(*envelope.sequence));
  if (envelope.occurred_at) facts.add("Ukebako-Occurred-At", to_rfc3339(*envelope.occurred_at));
  if (event.request.method != "POST") facts.add("Ukebako-Method", event.request.method);
  // A request with no body has its data in the query.
  if (event.request.body.empty()) {
    const std::string query = providers::query_without_secrets(event.request);
    if (!query.empty()) facts.add("Ukebako-Query", query);
  }
  return facts;
}

Headers description_of(const Attempt& attempt, const config::Source* source) {
  const Headers& stored = attempt.event.request.headers;
  Headers headers;
  if (source != nullptr) {
    headers = providers::descriptive_headers(source->profile, stored);
  } else if (const auto type = stored.find("Content-Type")) {
    headers.add("Content-Type", *type);
  }
  // Readers of NATS headers mind the letter case, and senders differ in it.
  const std::string type(attempt.content ? std::string_view(attempt.content->type)
                                         : headers.find("Content-Type").value_or(""));
  headers.erase("Content-Type");
  if (!type.empty()) headers.add("Content-Type", type);
  return headers;
}

}  // namespace

Result<net::nats::Publication> nats_message(const Attempt& attempt, const TextTemplate& subject,
                                            const config::Source* source) {
  const auto escape = [](std::string_view value) { return for_subject(value); };
  net::nats::Publication message{.subject = subject.render(Document(attempt.event), escape),
                                 .headers = {{"Nats-Msg-Id", attempt.message_id}},
                                 .body = attempt.body()};
  if (message.subject.size() > kMaxSubject) {
    return Error{Message("nats.subject_too_long",
                         "The event's values make subject longer than {size}.",
                         format_size(kMaxSubject))};
  }
  for (const Field& fact : facts_of(attempt.event)) {
    message.headers.add(fact.name, for_nats_header(fact.value));
  }
  for (const Field& header : description_of(attempt, source)) {
    if (can_pass_on(header.name)) message.headers.add(header.name, for_nats_header(header.value));
  }
  return message;
}

}  // namespace ukebako::destinations
