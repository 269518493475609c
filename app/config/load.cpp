#include "config/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "base/files.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/sections/sections.h"

namespace ukebako::config {
namespace {

constexpr int kMostBackupsKept = 1000;

TimeZone read_time_zone(const Setting& setting) {
  const auto name = setting.text();
  if (!name) return TimeZone::of_system();
  if (const auto zone = TimeZone::named(*name)) return *zone;
  setting.add_error(Message("config.time_zone",
                            "{name} is not a time zone of this system. Write a name such as "
                            "\"Asia/Tokyo\" or \"UTC\"; they are in /usr/share/zoneinfo.",
                            in_quotes(*name)));
  return {};
}

void read_general(Table& top, Config& config) {
  constexpr auto kLevels = std::to_array<std::string_view>({"debug", "info", "warning", "error"});
  config.data_dir = top["data_dir"].path().value_or(top.whole().context().folder + "/data");
  config.time_zone = read_time_zone(top["time_zone"]);
  if (const auto level = top["log_level"].one_of(kLevels)) {
    config.log_level = static_cast<log::Level>(*level);
  }
  config.sendmail = read_arguments(top["sendmail"]);
  if (config.sendmail.empty()) config.sendmail = {"sendmail", "-t", "-i"};
}

void read_period(const Setting& setting, std::optional<Duration>& period) {
  if (!setting) return;
  const auto text = setting.scalar();
  period = std::nullopt;
  if (!text || equals_ignoring_case(*text, "forever")) return;
  const Result<Duration> parsed = parse_duration(*text);
  if (parsed && *parsed > 0ms) {
    period = *parsed;
    if (!trim(*text).ends_with('m')) return;
    setting.warn(Message(
        "config.months",
        "This is {duration}. For months, count days, as in \"180d\"; for minutes, write \"min\".",
        format_duration(*parsed)));
  } else {
    setting.add_error(Message("config.period",
                              R"({text} is not a period such as "12h" or "30d", nor "forever".)",
                              in_quotes(*text)));
  }
}

// An id that is forgotten too soon lets a resend run a second time. So the default grows to what is
// needed, and a shorter period in the file is an error.
void extend_id_retention(const Setting& setting, Config& config) {
  Retention& retention = config.retention;
  std::vector<std::pair<Duration, Message>> needs = {
      {retention.succeeded.value_or(0ms),
       Message("config.succeeded_kept", "succeeded events are kept")},
      {retention.failed.value_or(0ms), Message("config.failed_kept", "failed events are kept")}};
  for (const auto& [name, source] : config.sources) {
    if (source.profile.preset == nullptr) continue;
    needs.emplace_back(
        std::max(source.profile.preset->retry_span, source.profile.dedup_window.value_or(0ms)),
        Message("config.retries_come", "the source {source} may get retries", name));
  }
  const auto& [longest, why] = *std::max_element(needs.begin(), needs.end());
  if (!retention.ids || *retention.ids >= longest) return;
  if (!setting) {
    retention.ids = longest;
    return;
  }
  setting.add_error(Message(
      "config.ids_too_short",
      "Ids would be forgotten after {ids}, but {why} for {longest}. Keep ids at least that long.",
      format_duration(*retention.ids), why, format_duration(longest)));
}

void read_retention(const Setting& setting, Config& config) {
  Table table(setting);
  Retention& retention = config.retention;
  read_period(table["succeeded"], retention.succeeded);
  read_period(table["failed"], retention.failed);
  read_period(table["ids"], retention.ids);
  read_period(table["audit"], retention.audit);
  retention.min_free_space =
      table["min_free_space"].parsed(parse_size).value_or(retention.min_free_space);
  table.refuse_unknown_keys(kTopKeys);
  extend_id_retention(table["ids"], config);
}

Backup::Upload read_upload(Table& table) {
  Backup::Upload upload{read_command(table["upload"], table)};
  upload.timeout = table["timeout"].duration().value_or(upload.timeout);
  for (const CommandKind::Variable& variable : upload.command.env) {
    if (std::holds_alternative<std::string>(variable.value)) continue;
    table["env"]
        .member(variable.name)
        .add_error(Message("backup.no_event", "A backup has no event to take a value from."));
  }
  return upload;
}

std::optional<Backup> read_backup(const Setting& setting, const std::string& data_dir) {
  if (!setting) return std::nullopt;
  Table table(setting);
  Backup backup;
  backup.dir = table["dir"].path().value_or(data_dir + "/backups");
  backup.every = table["every"].duration().value_or(backup.every);
  backup.keep = table["keep"].integer(1, kMostBackupsKept).value_or(backup.keep);
  if (table["upload"]) backup.upload = read_upload(table);
  table.refuse_unknown_keys(kTopKeys);
  return backup;
}

Config read_config(const Setting& root) {
  Table top(root);
  Config config;
  read_general(top, config);
  read_ports(top, config);
  read_sources(top["sources"], config);
  read_destinations(top["destinations"], config);
  check_replies(top["sources"], config);
  read_retention(top["retention"], config);
  config.backup = read_backup(top["backup"], config.data_dir);
  top.refuse_unknown_keys();
  if (config.sources.empty() && root.context().problems.empty()) {
    top["sources"].warn(
        Message("config.no_sources",
                "There is none, so nothing can be received. Add a [sources.NAME] table."));
  }
  return config;
}

// The configuration's own errors first, each file from top to bottom, and nothing twice.
void sort_problems(Problems& problems, const std::string& path) {
  const auto place = [&](const Problem& problem) {
    return std::tuple(problem.file != path, std::string_view(problem.file), problem.line);
  };
  std::stable_sort(problems.begin(), problems.end(),
                   [&](const Problem& a, const Problem& b) { return place(a) < place(b); });
  const auto same = [](const Problem& a, const Problem& b) {
    return a.text() == b.text() && a.setting == b.setting;
  };
  problems.erase(std::unique(problems.begin(), problems.end(), same), problems.end());
}

}  // namespace

std::optional<std::string> read_former_name(const Setting& setting, const Setting& siblings) {
  auto name = setting.parsed(parse_name);
  if (!name) return std::nullopt;
  const std::vector<Setting> all = siblings.members();
  const auto claims = std::count_if(all.begin(), all.end(), [&](const Setting& sibling) {
    const Setting claim = sibling.member("renamed_from");
    return claim.is(TomlValue::Kind::string) && claim.string() == name;
  });
  if (siblings.member(*name) || (*name == kNoticeSource && siblings.key() == "sources")) {
    setting.add_error(Message("config.name_in_use",
                              "The name {name} is still in use, so its state cannot move.", *name));
  } else if (claims > 1) {
    setting.add_error(Message("config.renamed_twice",
                              "The state of {name} can move to only one new name.", *name));
  }
  return name;
}

Message Problem::text() const {
  const std::string place = line > 0 ? fmt::format("{}:{}", file, line) : file;
  return is_warning ? Message("config.warning", "{place}: warning: {problem}", place, message)
                    : Message("config.error", "{place}: {problem}", place, message);
}

std::vector<Message> texts_of(const Problems& problems) {
  std::vector<Message> lines;
  for (const Problem& problem : problems) lines.push_back(problem.text());
  // Destinations that share a script share its errors.
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

std::string describe(const Problems& problems) { return join(texts_of(problems), "\n"); }

Result<File, Problems> read_config_file(const std::string& path) {
  Result<std::string> text = read_file(path, kLargestFile);
  if (!text) return Problems{{path, 0, text.error().message}};
  const std::filesystem::path whole = std::filesystem::absolute(path);
  return File{path, std::filesystem::canonical(whole.parent_path()) / whole.filename(),
              *std::move(text)};
}

Draft read_draft(const File& file, const Secrets& secrets, const ScriptCheck& check_script) {
  const auto root = parse_toml(file.text);
  if (!root) return {nullptr, {{file.name, root.error().line, root.error().message}}};

  LoadContext context{file.name, std::filesystem::path(file.path).parent_path(), secrets,
                      check_script};
  auto config = std::make_shared<Config>(read_config(Setting(context, *root)));
  config->path = file.path;
  sort_problems(context.problems, file.name);
  for (const Problem& problem : context.problems) {
    Message text = Problem{problem.file, problem.line, problem.message}.text();
    const bool is_repeat = !config->warnings.empty() && config->warnings.back() == text;
    if (problem.is_warning && !is_repeat) config->warnings.push_back(std::move(text));
  }
  return {std::move(config), std::move(context.problems)};
}

Result<std::shared_ptr<const Config>, Problems> finish(const Draft& draft) {
  for (const Problem& problem : draft.problems) {
    if (!problem.is_warning) return draft.problems;
  }
  return std::shared_ptr<const Config>(draft.config);
}

Result<std::shared_ptr<const Config>, Problems> load(const std::string& path,
                                                     const Secrets& secrets,
                                                     const ScriptCheck& check_script) {
  const Result<File, Problems> file = read_config_file(path);
  if (!file) return file.error();
  return finish(read_draft(*file, secrets, check_script));
}

std::string admin_token_path(const std::string& data_dir) { return data_dir + "/admin.token"; }

std::vector<std::string> changes_needing_restart(const Config& running, const Config& loaded) {
  std::vector<std::string> keys;
  const auto compare = [&](const std::string& name, const Port& before, const Port& after) {
    if (before.listen != after.listen) keys.push_back(name + ".listen");
    if (before.tls_cert.empty() != after.tls_cert.empty()) keys.push_back(name + ".tls_cert");
  };
  if (running.data_dir != loaded.data_dir) keys.emplace_back("data_dir");
  compare("intake", running.intake, loaded.intake);
  compare("admin", running.admin, loaded.admin);
  return keys;
}

std::shared_ptr<const Config> reloadable_part(const Config& running, const Config& loaded) {
  const auto keep = [](const Port& before, Port& after) {
    after.listen = before.listen;
    if (before.tls_cert.empty() == after.tls_cert.empty()) return;
    after.tls_cert = before.tls_cert;
    after.tls_key = before.tls_key;
  };
  auto config = std::make_shared<Config>(loaded);
  config->data_dir = running.data_dir;
  keep(running.intake, config->intake);
  keep(running.admin, config->admin);
  return config;
}

}  // namespace ukebako::config
