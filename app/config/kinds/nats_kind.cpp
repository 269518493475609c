#include "config/kinds/nats_kind.h"

#include <algorithm>

#include "base/message.h"
#include "base/text.h"
#include "config/kinds/target.h"
#include "config/secrets.h"
#include "config/setting.h"

namespace ukebako::config {
namespace {

std::optional<net::nats::Server> read_nats_server(const Setting& setting,
                                                  const net::ClientPolicy& policy) {
  std::optional<net::nats::Server> server = setting.parsed(net::nats::Server::parse);
  return server && setting.accept(server->check(policy)) ? server : std::nullopt;
}

Result<TextTemplate> parse_subject(std::string_view text) {
  Result<TextTemplate> subject = TextTemplate::parse(text);
  if (!subject) return subject;
  const Request none;
  const std::string sample =
      subject->render(Document(none), [](std::string_view /*value*/) { return std::string("x"); });
  const auto is_forbidden = [](unsigned char c) { return c <= ' ' || c == '*' || c == '>'; };
  if (std::ranges::any_of(sample, is_forbidden)) {
    return Error{Message("nats.subject_character",
                         "A subject to publish to cannot hold white space, \"*\" or \">\". "
                         "Wildcards belong in the stream's list of subjects.")};
  }
  if (('.' + sample + '.').find("..") != std::string::npos) {
    return Error{
        Message("nats.subject_dots",
                "A subject is words with one dot between them, such as \"webhooks.github\".")};
  }
  return subject;
}

net::nats::Credentials read_nats_credentials(Table& table) {
  const Setting file = table["credentials"];
  const Setting token = table["token"];
  const Setting user = table["user"];
  const Setting password = table["password"];
  if ((file && token) || ((file || token) && (user || password))) {
    (file ? file : token)
        .add_error(Message("nats.two_credentials",
                           "Give only one of these: credentials, token, or user and password."));
  } else if (user || password) {
    user.required(R"("ukebako")");
    password.required(R"({ file = "nats.password" })");
  }
  const bool is_needed = file.context().is_full();
  const std::optional<std::string> content = read_secret(file, is_needed);
  return {.key = content ? file.accept(net::nats::UserKey::parse(*content)) : std::nullopt,
          .token = read_secret(token, is_needed).value_or(""),
          .user = read_text_or_secret(user).value_or(""),
          .password = read_secret(password, is_needed).value_or("")};
}

}  // namespace

NatsKind NatsKind::read(Table& table, const Config& /*config*/,
                        const Destination& /*destination*/) {
  NatsKind nats{.policy = read_policy(table)};
  nats.servers =
      table["servers"]
          .required(R"(["tls://nats.example.com:4222"])")
          .list([&](const Setting& item) { return read_nats_server(item, nats.policy); });
  nats.subject = table["subject"]
                     .required(R"("webhooks.{event:source}.{event:type}")")
                     .parsed(parse_subject)
                     .value_or(TextTemplate());
  nats.credentials = read_nats_credentials(table);
  return nats;
}

}  // namespace ukebako::config
