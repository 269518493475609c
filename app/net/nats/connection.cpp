#include "net/nats/connection.h"

#include <fmt/core.h>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/message.h"
#include "base/redactor.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "base/version.h"

namespace ukebako::net::nats {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr std::size_t kMaxOperation = 64 * kKiB;  // for a line, and for a message
constexpr std::size_t kMaxBodyInOneWrite = 64 * kKiB;
constexpr std::size_t kMaxAnnounced = 64;

bool is_true_at(const JsonView& info, std::string_view pointer) {
  const std::optional<JsonView> value = info.at(pointer);
  return value && value->raw() == "true";
}

std::string connect_line(const Credentials& credentials, const JsonView& info) {
  // `protocol` asks for announcements, and `no_responders` for an answer if no stream listens.
  std::string line = R"(CONNECT {"verbose":false,"protocol":1,"echo":false,"headers":true,)"
                     R"("no_responders":true,"name":"ukebako","lang":"c++")";
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) line += fmt::format(R"(,"{}":{})", name, json_string(value));
  };
  add("version", version());
  add("auth_token", credentials.token);
  add("user", credentials.user);
  add("pass", credentials.password);
  if (const std::optional<JsonView> nonce = info.at("/nonce"); nonce && credentials.key) {
    add("jwt", credentials.key->jwt);
    add("sig", credentials.key->sign(nonce->text()));
  }
  return line + "}\r\n";
}

std::string head_of(const Headers& headers) {
  std::string head = "NATS/1.0\r\n";
  for (const Field& field : headers) head += fmt::format("{}: {}\r\n", field.name, field.value);
  return head.append(kLineEnd);
}

std::size_t size_in(std::string_view word) {
  const std::int64_t size = parse_integer(word).value_or(-1);
  return size < 0 ? SIZE_MAX : static_cast<std::size_t>(size);
}

}  // namespace

Result<> Connection::open(Dialer& dialer, const TimeLimit& limit) {
  if (const Result<> allowed = server_.check(dialer.policy()); !allowed) {
    return Error{Message("net.forbidden", "Refused to connect to {host}: {cause}", host(),
                         allowed.error().message)};
  }
  call_ = {.url = server_.url, .timeout = limit.timeout, .stop = limit.stop};
  Dialer::DialResult dialled = dialer.dial_without_tls(call_, limit.deadline);
  if (!dialled) return Error{dialled.error().message};
  tcp_ = *std::move(dialled);

  const auto greeting = read_operation();
  if (!greeting) return Error{greeting.error().message};
  const Result<JsonView> info = JsonView::parse(greeting->arguments);
  if (greeting->name != "INFO" || !info) return Error{not_nats().message};

  const bool requires_tls = is_true_at(*info, "/tls_required");
  if (requires_tls || server_.url.is_https) {
    if (!requires_tls && !is_true_at(*info, "/tls_available")) {
      return Error{Message(
          "nats.no_tls", "{host} does not offer TLS. Switch it on there, or use nats://.", host())};
    }
    // What came before TLS must not be taken for something that came through it.
    if (!tcp_->input().empty()) return Error{not_nats().message};
    if (auto failure = dialer.start_tls(*tcp_, call_, server_.certified_name)) {
      return Error{failure->message};
    }
  }
  take_info(*info);
  return sign_in(*info);
}

// The server answers the ping only once it has accepted all that came before.
Result<> Connection::sign_in(const JsonView& info) {
  inbox_ = fmt::format("_INBOX.{}.", to_hex(random_bytes(12)));
  tcp_->write(fmt::format("{}SUB {}* 1\r\nPING\r\n", connect_line(credentials_, info), inbox_));
  const auto answer = read_answer();
  if (!answer) return Error{answer.error().message};
  if (answer->name == "PONG") return Done{};
  return Error{(answer->name == "-ERR" ? error_of(*answer) : not_nats()).message};
}

PublishResult Connection::publish(const Publication& publication, const TimeLimit& limit) {
  const std::string head = head_of(publication.headers);
  const std::size_t size = head.size() + publication.body.size();
  if (size > max_payload_) {
    return PublishError{
        PublishError::Kind::too_large,
        Message("nats.over_max_payload",
                "The message is {size} bytes with its headers, and the max_payload of {host} is "
                "{limit}. Raise that, or send less with a transform.",
                size, host(), max_payload_)};
  }
  call_.timeout = limit.timeout;
  call_.stop = limit.stop;
  tcp_->set_deadline(limit.deadline);
  tcp_->set_stop(limit.stop);

  const std::string reply_to = inbox_ + std::to_string(++publications_);
  std::string start =
      fmt::format("HPUB {} {} {} {}\r\n{}", publication.subject, reply_to, head.size(), size, head);
  // If writing fails, the server may have said why, so the answer is read all the same.
  if (publication.body.size() <= kMaxBodyInOneWrite) {
    tcp_->write(start.append(publication.body).append(kLineEnd));
  } else if (tcp_->write(start) && tcp_->write(publication.body)) {
    tcp_->write(kLineEnd);
  }

  for (;;) {
    const auto answer = read_answer();
    if (!answer) return answer.error();
    if (answer->name == "-ERR") return error_of(*answer);
    // Any other is a second answer to an earlier publication.
    if (split_once(answer->arguments, ' ').first == reply_to) {
      return read_acknowledgement(answer->head, answer->body);
    }
  }
}

Result<Connection::Operation, PublishError> Connection::read_operation() {
  while (tcp_->input().find(kLineEnd) == std::string_view::npos) {
    if (tcp_->input().size() > kMaxOperation) return not_nats();
    if (!tcp_->fill()) return no_answer();
  }
  const std::string_view line = tcp_->input().substr(0, tcp_->input().find(kLineEnd));
  const auto [name, arguments] = split_once(line, ' ');
  Operation operation{std::string(name), std::string(trim(arguments))};
  tcp_->consume(line.size() + kLineEnd.size());
  if (operation.name != "MSG" && operation.name != "HMSG") return operation;

  // The line ends with the size of the head, if there is one, and that of the whole.
  const std::vector<std::string_view> words = split(operation.arguments, ' ');
  if (words.size() < 3) return not_nats();
  const std::size_t size = size_in(words.back());
  const std::size_t head_size = operation.name == "HMSG" ? size_in(words[words.size() - 2]) : 0;
  if (size > kMaxOperation || head_size > size) return not_nats();
  while (tcp_->input().size() < size + kLineEnd.size()) {
    if (!tcp_->fill()) return no_answer();
  }
  operation.head = tcp_->input().substr(0, head_size);
  operation.body = tcp_->input().substr(head_size, size - head_size);
  tcp_->consume(size + kLineEnd.size());
  return operation;
}

Result<Connection::Operation, PublishError> Connection::read_answer() {
  for (;;) {
    auto operation = read_operation();
    if (!operation) return operation;
    if (operation->name == "PING") {
      tcp_->write("PONG\r\n");
    } else if (operation->name == "INFO") {
      if (const Result<JsonView> info = JsonView::parse(operation->arguments)) take_info(*info);
    } else if (operation->name != "+OK") {
      return operation;
    }
  }
}

void Connection::take_info(const JsonView& info) {
  if (const auto limit = info.at("/max_payload")) max_payload_ = size_in(limit->raw());
  const std::optional<JsonView> urls = info.at("/connect_urls");
  if (!urls || urls->kind() != JsonView::Kind::array) return;
  announced_.clear();
  urls->for_each([&](std::string_view /*key*/, JsonView url) {
    std::optional<Server> other = server_.announced(url.text());
    if (other && announced_.size() < kMaxAnnounced) announced_.push_back(*std::move(other));
  });
}

// The protocol gives its errors no numbers, so every client goes by their words.
PublishError Connection::error_of(const Operation& error) const {
  using enum PublishError::Kind;
  const std::string words = to_lower(error.arguments);
  const auto says = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  if (says("permissions violation for publish")) {
    return {refused, Message("nats.may_not_publish",
                             "These credentials have no permission to publish to the subject.")};
  }
  if (says("permissions violation for subscription")) {
    return {lost, Message("nats.may_not_subscribe",
                          "These credentials have no permission to subscribe to _INBOX.>, where "
                          "acknowledgements come.")};
  }
  if (says("maximum payload")) {
    return {too_large, Message("nats.over_account_payload",
                               "The message is over the max_payload of this account or user.")};
  }
  if (says("authorization violation") && credentials_.empty()) {
    return {lost, Message("nats.needs_credentials",
                          "{host} asks for credentials. Set credentials, token, or user and "
                          "password.",
                          host())};
  }
  std::vector secrets = {credentials_.token, credentials_.password,
                         credentials_.key ? credentials_.key->jwt : ""};
  std::erase(secrets, "");
  const std::string cause = in_quotes(replace_all(redact(error.arguments, secrets), "'", ""));
  if (says("authorization") || says("authentication")) {
    return {lost, Message("nats.credentials_refused", "{host} refused the credentials: {cause}.",
                          host(), cause)};
  }
  return {lost,
          Message("nats.server_error", "{host} ended the connection: {cause}.", host(), cause)};
}

PublishError Connection::no_answer() const {
  using enum PublishError::Kind;
  const Message what =
      publications_ == 0
          ? Message("net.no_answer", "No answer came from {host}", host())
          : Message("nats.no_acknowledgement", "No acknowledgement came through {host}", host());
  const ClientError failure = failure_of(*tcp_, call_, ClientError::Kind::broken, what);
  if (failure.kind == ClientError::Kind::stopped) return {stopped, failure.message};
  return {failure.kind == ClientError::Kind::timed_out ? timed_out : lost, failure.message};
}

PublishError Connection::not_nats() const {
  return {PublishError::Kind::lost,
          Message("nats.not_nats", "The answer from {host} is not that of a NATS server.", host())};
}

}  // namespace ukebako::net::nats
