// What `add destination` writes for each kind.
#include <fmt/core.h>

#include <array>

#include "base/crypto.h"
#include "base/exit.h"
#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/starter.h"

namespace ukebako::cli {
namespace {

constexpr auto kDestinationStarters = std::to_array<DestinationStarter>({
    {.kind = "command",
     .keys = "run = [\"./{name}.sh\"]  # gets the body on standard input\n",
     .next_step = "Write the work into {name}.sh. Until then, its deliveries fail.",
     .extension = ".sh",
     .content = "#!/bin/sh\nset -eu\necho \"Write the work into $0.\" >&2\nexit 1\n"},
    {.kind = "http",
     .keys = R"(url = "http://127.0.0.1:3000/hooks"
allow_private = true  # remove this for a public URL
secret = {{ file = "{name}.secret" }}  # signs each request
)",
     .next_step = "Set `url`, and give your app the secret in {name}.secret.",
     .extension = ".secret"},
    {.kind = "chat",
     .keys = "url = {{ file = \"{name}.secret\" }}  # of a Slack or Discord incoming webhook\n",
     .next_step = "To choose the words of each message, set `text`.",
     .extension = ".secret",
     .prompt = "Paste the URL of the incoming webhook: "},
    {.kind = "script",
     .keys = "files = [\"{name}.gs\"]\nsheets = [\"log\"]  # created if missing\n",
     .next_step = "Put your own script into {name}.gs.",
     .extension = ".gs",
     .content = kStarterScript},
    {.kind = "sheet",
     .keys = R"(sheet = "{name}"
columns = [["Received", "event:received_at"], ["Type", "event:type"], ["Body", "event:body"]]
)",
     .next_step = R"(To keep other fields, add them to `columns`, as in ["Name", "/name"].)"},
    {.kind = "gas",
     .keys = "url = {{ file = \"{name}.secret\" }}  # of the web app, ending in /exec\n",
     .next_step = "Deploy the web app so that anyone may call it.",
     .extension = ".secret",
     .prompt = "Paste the URL of the web app: "},
    {.kind = "nats",
     .keys = R"(servers = ["nats://127.0.0.1:4222"]
allow_private = true  # remove this for tls:// to public addresses
subject = "webhooks.{{event:source}}.{{event:type}}"
# credentials = {{ file = "{name}.creds" }}  # or token; or user and password
)",
     .next_step = "Set `servers`, and create a JetStream stream for the subjects webhooks.>"},
});

}  // namespace

const DestinationStarter& destination_starter(std::string_view kind) {
  std::vector<std::string_view> kinds;
  for (const DestinationStarter& starter : kDestinationStarters) {
    if (equals_ignoring_case(starter.kind, kind)) return starter;
    kinds.push_back(starter.kind);
  }
  throw UsageException("There is no kind {}. Choose from {}.", in_quotes(kind), join(kinds, ", "));
}

Starter destination_block(const DestinationStarter& starter, const std::string& name,
                          const std::vector<std::string_view>& sources, const std::string& secret) {
  std::vector<std::string> quoted;
  quoted.reserve(sources.size());
  for (const std::string_view source : sources) quoted.push_back(json_string(trim(source)));
  Starter block{fmt::format("[destinations.{}]\nkind = \"{}\"\nfrom = [{}]\n"
                            "# types = [\"...\"]  # by default all\n",
                            name, starter.kind, join(quoted, ", ")) +
                fmt::format(fmt::runtime(starter.keys), fmt::arg("name", name))};
  if (starter.extension.empty()) return block;
  const std::string secret_line = (secret.empty() ? random_secret() : secret) + '\n';
  block.files = {{name + std::string(starter.extension),
                  starter.content.empty() ? secret_line : std::string(starter.content)}};
  return block;
}

}  // namespace ukebako::cli
