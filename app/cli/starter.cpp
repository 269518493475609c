#include "cli/starter.h"

#include <fmt/core.h>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/exit.h"
#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::cli {
namespace {

constexpr const char* kStarterTop =
    R"(# After a change, run `ukebako check`, and then `ukebako reload`.
# Relative paths start at this file's folder. The manual's reference/configuration.md has every key.

data_dir = {data_dir}
# time_zone = "Asia/Tokyo"  # by default the system's

[intake]  # where providers post
listen = "127.0.0.1:8470"
# public_url = "https://hooks.example.com"  # as they reach it, through a proxy or a tunnel

[admin]  # the web UI and the API; `ukebako login` prints a link that signs in
listen = "127.0.0.1:8471"

)";

constexpr const char* kStarterSource = R"([sources.{name}]  # served at POST /webhooks/{name}
provider = "{provider}"
# {hint}
secret = {{ file = "{name}.secret" }}
)";

constexpr const char* kStarterSignature = R"(# Make this match what the sender does.
signature = { header = "X-Signature", prefix = "sha256=", algorithm = "sha256", encoding = "hex" }
)";

constexpr const char* kStarterDeploy = R"(
# Events are stored even with no destination. To deploy on each push:
# [destinations.deploy]
# kind = "command"
# from = ["{name}"]
# types = ["push"]
# when = {{ "/ref" = "refs/heads/main" }}
# filter = '!/^0+$/.test(body.after)'  # not the push that deletes the branch
# run = ["/srv/site/deploy.sh"]
# order = "latest"
)";

constexpr const char* kStarterForward = R"(
# Events are stored even with no destination. To forward them to an app, with retries:
# [destinations.app]
# kind = "http"
# from = ["{name}"]
# url = "http://127.0.0.1:3000/hooks"
# allow_private = true
# secret = {{ file = "app.secret" }}  # `ukebako secret` prints one
)";

constexpr const char* kStarterScriptTables =
    R"(reply_from = "script"  # what doPost returns is the reply

[destinations.script]
kind = "script"
from = ["gas"]
files = ["Code.gs"]
book = "book"
sheets = ["log"]  # created if missing
# properties = { API_TOKEN = { file = "api.secret" } }  # for PropertiesService
)";

constexpr const char* kStarterBottom = R"(
# To hear in Slack or Discord when something is wrong:
# [destinations.alerts]
# kind = "chat"
# from = ["ukebako"]
# url = { file = "chat-url.secret" }

# [backup]  # daily, keeping seven
# dir = )";

}  // namespace

const providers::Preset& preset_named(std::string_view name) {
  if (const providers::Preset* preset = providers::find_preset(to_lower(name))) return *preset;
  throw UsageException("There is no provider {}.{} `ukebako providers` lists them.",
                       in_quotes(name), did_you_mean(name, providers::preset_names()));
}

Starter source_block(const providers::Preset& preset, const std::string& name) {
  Starter starter{
      fmt::format(fmt::runtime(kStarterSource), fmt::arg("name", name),
                  fmt::arg("provider", preset.name), fmt::arg("hint", preset.secret_hint)),
      {{name + ".secret", providers::starter_secret(preset) + '\n'}}};
  std::string& text = starter.configuration;
  if (preset.schemes.empty()) text += kStarterSignature;
  if (!preset.retry_tolerance.empty() && providers::Profile(preset).max_age() < preset.retry_span) {
    text += fmt::format("tolerance = \"{}\"  # a retry may keep the time of its first try\n",
                        preset.retry_tolerance);
  }
  if (preset.takes_verify_token) {
    const std::string file = name + "-verify.secret";
    text +=
        fmt::format("verify_token = {{ file = \"{}\" }}  # paste it as the Verify token\n", file);
    starter.files.push_back({file, to_hex(random_bytes(16)) + '\n'});
  }
  return starter;
}

Starter starter_for(const providers::Preset& preset, const std::string& data_dir) {
  const auto name = fmt::arg("name", preset.name);
  Starter starter = source_block(preset, std::string(preset.name));
  std::string& text = starter.configuration;
  // A JSON string is a TOML string too.
  text.insert(0,
              fmt::format(fmt::runtime(kStarterTop), fmt::arg("data_dir", json_string(data_dir))));
  if (preset.expects_script) {
    text += kStarterScriptTables;
    starter.files.push_back({"Code.gs", std::string(kStarterScript)});
  } else {
    const bool has_pushes = preset.name == "github" || preset.name == "gitea";
    text += fmt::format(fmt::runtime(has_pushes ? kStarterDeploy : kStarterForward), name);
  }
  text += kStarterBottom + json_string(data_dir + "/backups") + '\n';
  return starter;
}

}  // namespace ukebako::cli
