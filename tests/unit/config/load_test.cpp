#include "config/load.h"

#include <catch2/catch.hpp>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "support/good_config.h"
#include "support/temp_dir.h"

namespace ukebako::config {
namespace {

using Catch::Contains;

constexpr const char* kSecret = "whsec_c2VjcmV0LXRoYXQtbXVzdC1uZXZlci1iZS1zaG93bg==";

// Lines 1 to 3.
const std::string kSource = "[sources.s]\nprovider = 'github'\nsecret = { file = 's.secret' }\n";

// Lines 4 to 6.
std::string with_destination(const std::string& kind, const std::string& lines) {
  return kSource + "[destinations.d]\nkind = '" + kind + "'\nfrom = ['s']\n" + lines + '\n';
}

struct ConfigFolder : test::TempDir {
  ConfigFolder() {
    put_secret("s.secret", std::string(kSecret) + '\n');
    write("Code.gs", "\xEF\xBB\xBF// code");
  }

  void put_secret(std::string_view name, std::string_view content) const {
    std::filesystem::remove(path(name));
    REQUIRE(create_file(path(name), content));
  }

  std::shared_ptr<const Config> good(const std::string& text) const {
    return test::good_config(write("u.toml", text));
  }

  // Each as "LINE: MESSAGE".
  std::string problems(const std::string& text, const Secrets& secrets = Secrets::all()) const {
    const auto loaded = load(write("u.toml", text), secrets);
    return loaded ? "" : replace_all(describe(loaded.error()), path("u.toml") + ':', "");
  }
};

TEST_CASE_METHOD(ConfigFolder, "an empty file gives the defaults") {
  const auto config = good("");
  CHECK(config->data_dir == std::filesystem::canonical(path()) / "data");
  CHECK(config->intake.url() == "http://127.0.0.1:8470");
  CHECK(config->admin.url() == "http://127.0.0.1:8471");
  CHECK(config->intake.max_body == 25 * kMiB);
  CHECK(config->retention.succeeded == 30 * 24h);
  CHECK(config->retention.failed == 90 * 24h);
  CHECK(config->retention.ids == 180 * 24h);
  CHECK_FALSE(config->backup);
  CHECK(config->admin.tokens().empty());
  CHECK_THAT(config->warnings.at(0), Contains("nothing can be received"));
  CHECK_FALSE(std::filesystem::exists(config->data_dir));
}

TEST_CASE_METHOD(ConfigFolder, "each kind has its own defaults") {
  const auto [kind, lines, timeout, concurrency, retries] =
      GENERATE(table<std::string, std::string, Duration, int, std::size_t>({
          {"command", "run = ['true']", 10min, 1, 9},
          {"http", "url = 'https://example.com'\nsecret = { file = 's.secret' }", 15s, 8, 9},
          {"chat", "url = 'https://example.com'", 15s, 1, 9},
          {"script", "files = ['Code.gs']", 6min, 1, 0},
          {"sheet", "sheet = 'log'\ncolumns = [['Id', 'event:id']]", 15s, 1, 9},
          {"gas", "url = 'https://example.com'", 6min, 1, 9},
      }));
  const auto config = good(with_destination(kind, lines));
  const Destination& destination = config->destinations.at("d");
  CHECK(destination.traits().name == kind);
  CHECK(destination.timeout == timeout);
  CHECK(destination.concurrency == concurrency);
  CHECK(destination.retry.size() == retries);
  CHECK_FALSE(destination.retry_is_set);
  CHECK(config->warnings.empty());

  Duration total{};
  for (const Duration wait : destination.retry) total += wait;
  CHECK(total == (retries == 0 ? 0ms : 75h + 35min + 5s));
}

TEST_CASE_METHOD(ConfigFolder, "a source takes its defaults from its provider") {
  const auto source = [&](const std::string& provider) {
    return good("[intake]\nmax_body = '1MiB'\n" + replace_all(kSource, "github", provider))
        ->sources.at("s");
  };
  CHECK(source("slack").reply_timeout == 2500ms);
  CHECK(source("gas").reply_timeout == 25s);
  CHECK(source("envelope").versions == std::vector<std::string>{"1"});
  CHECK(source("github").versions.empty());
  CHECK(source("github").max_body == kMiB);
  CHECK(source("stripe").profile.tolerance == 5min);
}

TEST_CASE_METHOD(ConfigFolder, "values are read as they are meant") {
  const auto config = good(with_destination("command", R"(
    run = ["./bin/deploy", 3]
    types = "push"
    when = { "/ref" = ["a", "b*"], "/id" = 9007199254740993, "/draft" = false }
    env = { PLAIN = "x", HIDDEN = { file = "s.secret" }, REF = { value = "/ref" } }
    retry = []
    order = "Latest"
    on_interrupt = "fail")"));
  const Destination& destination = config->destinations.at("d");
  const auto& command = std::get<CommandKind>(destination.kind);
  CHECK(command.run == std::vector<std::string>{command.cwd + "/bin/deploy", "3"});
  CHECK(destination.types == std::vector<std::string>{"push"});
  CHECK(destination.when.at(1).globs.at(0) == "9007199254740993");
  CHECK(destination.when.at(2).globs.at(0) == "false");
  CHECK_FALSE(command.env.at(0).is_secret);
  CHECK(command.env.at(1).is_secret);
  CHECK(std::get<std::string>(command.env.at(1).value) == kSecret);
  CHECK(std::get<Selector>(command.env.at(2).value).text() == "/ref");
  CHECK((destination.retry.empty() && destination.retry_is_set && destination.fail_on_interrupt));
  CHECK(destination.order == Order::latest);
  CHECK_THAT(config->warnings.at(0), Contains(":8: destinations.d.run: Cannot run"));
}

TEST_CASE_METHOD(ConfigFolder, "one key of a table is enough, and the others follow it") {
  CHECK(good("[retention]\nfailed = '365d'")->retention.ids == 365 * 24h);
  CHECK(good(kSource + "dedup_window = '400d'")->retention.ids == 400 * 24h);
  CHECK(good("data_dir = '/srv/d'\n[backup]\nkeep = 3")->backup->dir == "/srv/d/backups");
}

TEST_CASE_METHOD(ConfigFolder, "a list of secrets is taken wherever one secret is") {
  put_secret("url.secret", "https://example.com/a?key=1\n");
  const auto config = good(R"(
    [sources.s]
    provider = "meta"
    secret = [{ file = "s.secret" }]
    verify_token = [{ file = "s.secret" }]
    url = { file = "url.secret" }
    [destinations.c]
    kind = "chat"
    from = ["s"]
    url = [{ file = "url.secret" }, { file = "s.secret" }]
    [destinations.d]
    kind = "command"
    from = ["s"]
    run = ["true"]
    env = { KEY = [{ file = "s.secret" }] })");
  CHECK(config->sources.at("s").profile.verify_token == kSecret);
  CHECK(config->sources.at("s").url == "https://example.com/a?key=1");
  CHECK(std::get<ChatKind>(config->destinations.at("c").kind).url == config->sources.at("s").url);
  CHECK(std::get<CommandKind>(config->destinations.at("d").kind).env.at(0).is_secret);
  CHECK_THAT(join(config->warnings, "\n"), Contains("c.url: Only the first") && !Contains("\n"));
}

TEST_CASE_METHOD(ConfigFolder, "what works but may not be meant gets a warning") {
  CHECK_THAT(good(kSource + "[retention]\nsucceeded = '6m'")->warnings.at(0), Contains("months"));
  CHECK(good(kSource + "[retention]\nsucceeded = '6min'")->warnings.empty());
  const std::string chat = with_destination("chat", "url = 'https://example.com'");
  CHECK_THAT(good(replace_all(chat, "[dest", "reply_from = 'd'\n[dest"))->warnings.at(0),
             Contains("no output"));
}

TEST_CASE_METHOD(ConfigFolder, "what would silently have no effect, or a wrong one, is named") {
  put_secret("short.secret", "2580");
  const std::string gas = replace_all(kSource, "github", "gas");
  const std::string script = with_destination("script", "files = ['Code.gs']");
  const auto [text, warning] = GENERATE_COPY(table<std::string, std::string>({
      {kSource + "tolerance = '1h'", "no timestamp"},
      {kSource + "dedup_window = '1h'", "have ids"},
      {kSource + "reply_timeout = '1s'", "no `reply_from`"},
      {with_destination("command", "run = ['true']\ntypes = ['Push']"), "no type \"Push\""},
      {with_destination("command", "run = ['true']\ntypes = ['issues.opened']"), "/action"},
      {gas + replace_all(gas, "sources.s", "sources.t"), "source s has the same secret"},
      {script + "properties = { PIN = { file = 'short.secret' } }", "secret of PIN is short"},
      {replace_all(replace_all(script, "github", "gas"), "s.secret", "short.secret"),
       "secret of s is short"},
  }));
  CHECK_THAT(join(good(text)->warnings, "\n"), Contains(warning) && !Contains("\n"));
}

TEST_CASE_METHOD(ConfigFolder, "a chat's format follows its URL unless it is given") {
  const auto format = [&](const std::string& lines) {
    return std::get<ChatKind>(good(with_destination("chat", lines))->destinations.at("d").kind)
        .format;
  };
  CHECK(format("url = 'https://discord.com/api/webhooks/1/a'") == ChatFormat::discord);
  CHECK(format("url = 'https://notdiscord.com/a'") == ChatFormat::slack);
  CHECK(format("url = 'https://example.com'\nformat = 'discord'") == ChatFormat::discord);
}

TEST_CASE_METHOD(ConfigFolder, "files read the same however an editor saved them") {
  const std::string end_reason = GENERATE("", "\n", "\r\n");
  put_secret("s.secret", "\xEF\xBB\xBF" + (kSecret + end_reason));
  const auto config =
      good("\xEF\xBB\xBF" +
           replace_all(with_destination("script", "files = ['Code.gs']"), "\n", "\r\n"));
  CHECK(config->sources.at("s").profile.secrets == std::vector<std::string>{kSecret});
  CHECK(std::get<ScriptKind>(config->destinations.at("d").kind).sources.scripts.at(0).code ==
        "// code");
  CHECK(config->warnings.empty());
}

TEST_CASE_METHOD(ConfigFolder, "a doubtful secret gets a warning and a useless one a fault") {
  put_secret("s.secret", "abc \n");
  CHECK_THAT(good(kSource)->warnings.at(0), Contains("white space"));
  put_secret("s.secret", " \r\n");
  CHECK_THAT(problems(kSource), Contains("3: sources.s.secret:") && Contains("is empty"));
  put_secret("s.secret", std::string("\xFF\xFE"
                                     "a\0b\0",
                                     6));
  CHECK_THAT(problems(kSource), Contains("not UTF-8"));
  put_secret("s.secret", "not base64!");
  CHECK_THAT(problems(replace_all(kSource, "github", "standard-webhooks")),
             Contains("base64") && !Contains("not base64!"));
}

TEST_CASE_METHOD(ConfigFolder, "only the secrets that the caller needs are resolved") {
  const std::string text = "[admin]\ntoken = { env = 'UKEBAKO_UNSET_TOKEN' }\n" + kSource +
                           "[sources.t]\nprovider = 'token'\nsecret = { credential = 'absent' }\n";
  CHECK(problems(text, Secrets::none()).empty());
  CHECK(problems(text, Secrets::of_source("s")).empty());
  CHECK_THAT(problems(text, Secrets::of_source("t")), Contains("8: ") && !Contains("admin"));
  CHECK_THAT(problems(text, Secrets::admin()), Contains("UKEBAKO_UNSET_TOKEN") && !Contains("8: "));
  CHECK(split(problems(text), '\n').size() == 2);
}

TEST_CASE_METHOD(ConfigFolder, "every fault comes at once, in the order of the file") {
  CHECK(
      problems("data_dri = 'x'\n[sources.s]\nprovider = 'githbu'\nsecret = { file = 's.secret' }\n"
               "tolerance = '0s'\n[destinations.d]\nkind = 'command'\nfrom = ['z']\n") ==
      "1: data_dri: This key is unknown. Did you mean \"data_dir\"?\n"
      "3: sources.s.provider: \"githbu\" is unknown. Did you mean \"github\"?\n"
      "5: sources.s.tolerance: This must be longer than zero.\n"
      "6: destinations.d.run: This is missing. Add a line such as run = [\"./deploy.sh\"].\n"
      "8: destinations.d.from: There is no source \"z\". Did you mean \"s\"?");
}

TEST_CASE_METHOD(ConfigFolder, "a fault names its line and its cause") {
  const auto command = [](const std::string& lines) {
    return with_destination("command", "run = ['true']\n" + lines);
  };
  const auto http = [](const std::string& url, const std::string& lines = "sign = 'none'") {
    return with_destination("http", "url = '" + url + "'\n" + lines);
  };
  const std::string other = replace_all(kSource, "sources.s", "sources.t");
  const std::string own_url = "http://127.0.0.1:8470/webhooks/s";
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"time_zone = 'Tokyo'", 1, "Asia/Tokyo"},
      {"data_dir = '~/data'", 1, "whole path"},
      {"data_dir = \xE2\x80\x9Cx\xE2\x80\x9D", 1, "straight quotes"},
      {"\n# \x93\xFA\x96\x7B", 2, "Save the file as UTF-8"},
      {"[\n", 1, "not valid TOML"},
      {"a = 1\rb = 2", 1, "LF or CRLF"},
      {"[=]", 1, "not valid TOML"},
      {"a = [}", 1, "not valid TOML"},
      {kSource + "provider = 'x'", 4, "only once"},
      {"intake = 3", 1, "must be a table"},
      {"[intake]\ndata_dir = 'x'", 2, "top of the file"},
      {"[intake]\nlisten = '0.0.0.0:8471'", 2, "both listen on port 8471"},
      {"[intake]\nmax_body = 1000", 2, "not a size"},
      {"[intake]\ntls_cert = 'a.pem'", 1, "tls_key: This is missing"},
      {"[intake]\ntls_cert = 'Code.gs'\ntls_key = 'Code.gs'", 2, "Code.gs"},
      {"[intake]\npublic_url = 'https://a:b@example.com'", 2, "password"},
      {"[admin]\ntoken = { file = 's.secret' }\nviewer_token = { file = 's.secret' }", 3, "same"},
      {"[retention]\nsucceeded = '1y'", 2, "forever"},
      {"[retention]\nfailed = '365d'\nids = '180d'", 3, "Keep ids at least that long"},
      {replace_all(kSource, "github", "stripe") +
           "[retention]\nsucceeded = '1h'\nfailed = '1h'\nids = '1d'",
       7, "the source s may get retries for 3 d"},
      {"[backup]\ndir = 'b'\nkeep = 0", 3, "from 1 to 1000"},
      {"[[sources]]\nprovider = 'github'", 1, "must be a table"},
      {"[sources]\nprovider = 'github'", 2, "[sources.github]"},
      {replace_all(kSource, "sources.s", "sources.ukebako"), 1, "built-in"},
      {replace_all(kSource, "sources.s", "sources.'a/b'"), 1, "cannot be a name"},
      {replace_all(kSource, "github", "hmac"), 1, "signature: This is missing"},
      {replace_all(kSource, "{ file = 's.secret' }", "[]"), 3, "must not be empty"},
      {kSource + "id = 'data.id'", 4, "JSON Pointer"},
      {kSource + "id = 'event:id'", 4, "part of the request"},
      {kSource + "versions = [1]", 4, "names no version"},
      {kSource + "allow_ips = ['10.0.0.0/40']", 4, "10.0.0.0/40"},
      {kSource + "verify_token = { file = 's.secret' }", 4, "no such token"},
      {kSource + "path = '/healthz/'", 4, "health check"},
      {kSource + "path = 'https://example.com/a'", 4, "only the path"},
      {kSource + "path = '/webhooks/t'\n" + other, 4, "the source t"},
      {kSource + "path = '/a'\n" + other + "path = '/a/'", 8, "the source s"},
      {kSource + "renamed_from = 't'\n" + other, 4, "still in use"},
      {kSource + "reply_from = 'x'", 4, "no destination \"x\""},
      {kSource + "catch_up = { hook = 'o/r', token = { file = 's.secret' } }", 4, "hooks/ID"},
      {command("") + other + "reply_from = 'd'", 12, "Add \"t\" to its `from`"},
      {command("order = 'sequence'"), 8, "names no sequence"},
      {command("retry = 3"), 8, "List the waits"},
      {command("timeout = 30"), 8, "not a duration"},
      {command("concurrency = '2'"), 8, "whole number"},
      {command("url = 'https://example.com'"), 8, "unknown"},
      {command("when = { ref = 'main' }"), 8, "not a selector"},
      {command("env = { UKEBAKO_SOURCE = 'x' }"), 8, "sets this variable itself"},
      {with_destination("command", "run = 'git pull'"), 7, "No shell"},
      {with_destination("script", "files = ['Absent.gs']"), 7, "Absent.gs"},
      {with_destination("sheet", "sheet = 'a'\ncolumns = [['Id']]"), 8, "[HEADING, SELECTOR]"},
      {replace_all(command("types = ['delivery.faild']"), "['s']", "['ukebako']"), 8,
       "Did you mean \"delivery.failed\""},
      {http("http://example.com"), 7, "allow_private"},
      {http("https://127.0.0.1"), 7, "allow_private"},
      {http("https://example.com", ""), 4, "ukebako secret"},
      {http("https://example.com", "sign = 'none'\nheaders = { A = \"x\\ny\" }"), 9, "one line"},
      {http(own_url, "sign = 'none'\nallow_private = true"), 7, "would loop"},
      {replace_all(http(own_url, "sign = 'none'\nallow_private = true"), "['s']", "['ukebako']"), 7,
       "a notice could raise another"},
      {replace_all(http("https://example.com", "sign = 'original'"), "['s']", "['ukebako']"), 8,
       "no scheme"},
  };
  for (const auto& [text, line, cause] : cases) {
    INFO(text);
    CHECK_THAT(problems(text), Catch::StartsWith(std::to_string(line) + ": ") && Contains(cause) &&
                                   !Contains("\n"));
  }
}

TEST_CASE_METHOD(ConfigFolder, "we cannot sign as a provider that has a key pair") {
  put_secret("s.secret", providers::starter_secret(*providers::find_preset("discord")));
  const std::string text =
      with_destination("http", "url = 'https://example.com'\nsign = 'original'");
  CHECK_THAT(problems(replace_all(text, "github", "discord")),
             Contains("8: ") && Contains("private key"));
}

TEST_CASE_METHOD(ConfigFolder, "no fault repeats a secret that was written in the wrong place") {
  const std::string line = GENERATE(
      "secret = 'hunter2hunter2'", "secret = ['hunter2hunter2']", "secret = hunter2hunter2",
      "secret = 'hunter2hunter2", "secret = true_hunter2", "secret = \"\\qhunter2\"",
      "secret = 222222222222222222222222222222", "secret = 0x22222222222222222222",
      "secret = 2222222e2222222", "secret = { env = 'hunter2hunter2' }",
      "secret = { file = 'whsec_hunter2' }", "secret = { value = 'hunter2' }");
  const std::string found = problems("[sources.s]\nprovider = 'github'\n" + line);
  CHECK_THAT(found, Catch::StartsWith("3: ") && !Contains("hunter") && !Contains("2222"));

  CHECK_THAT(problems(with_destination("chat", "url = 'http://example.com/hunter2'")),
             Contains("allow_private") && !Contains("hunter"));
}

TEST_CASE_METHOD(ConfigFolder, "a reload leaves alone what needs a restart") {
  const auto running = good("");
  const auto loaded = good("data_dir = 'new'\n[intake]\nlisten = ':80'\nmax_body = '1KiB'");
  CHECK(changes_needing_restart(*running, *loaded) ==
        std::vector<std::string>{"data_dir", "intake.listen"});
  const auto in_force = reloadable_part(*running, *loaded);
  CHECK(changes_needing_restart(*running, *in_force).empty());
  CHECK(in_force->intake.max_body == kKiB);
}

}  // namespace
}  // namespace ukebako::config
