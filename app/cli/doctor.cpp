// `doctor`: looks at everything that a server depends on, and gives a remedy for each finding.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/json.h"
#include "base/json_view.h"
#include "base/text.h"
#include "cli/admin_client.h"
#include "cli/configuration.h"
#include "cli/machine_checks.h"
#include "cli/progress_meter.h"
#include "cli/subcommand.h"
#include "config/kinds/command_kind.h"
#include "config/lenient.h"
#include "net/tls_certificate.h"
#include "net/url.h"
#include "server/loader.h"
#include "server/service_user.h"
#include "store/store.h"
#include "upkeep/backup_upload.h"

namespace ukebako::cli {
namespace {

constexpr std::size_t kWorryingWalSize = 256 * kMiB;

bool sends_mail(const config::Destination& destination) {
  const auto* script = std::get_if<config::ScriptKind>(&destination.kind);
  return script != nullptr && std::ranges::any_of(script->sources.scripts, [](const auto& file) {
           return file.code.find("ailApp.sendEmail") != std::string::npos;  // Gmail too
         });
}

CheckResult check_commands(const config::Config& config) {
  CheckResult result{"commands"};
  int count = 0;
  for (const auto& [name, destination] : config.destinations) {
    const config::CommandKind sendmail{config.sendmail, "/"};
    const auto* command =
        sends_mail(destination) ? &sendmail : std::get_if<config::CommandKind>(&destination.kind);
    if (command == nullptr || command->run.empty()) continue;
    ++count;
    if (const Result<> can_run = config::check_command(*command); !can_run) {
      result.fail(fmt::format("The destination {} cannot run {}.", name, command->run.front()),
                  can_run.error().message);
    }
  }
  result.ok_message = count == 0 ? "There are none." : counted(count, "command") + " can run.";
  return result;
}

// The file's own warnings, less those that `commands` has as problems.
CheckResult check_settings(const config::Config& config, const CheckResult& commands) {
  CheckResult result{"configuration", config.path + " is valid."};
  for (const std::string& warning : config.warnings) {
    const auto is_same = [&](const auto& finding) { return warning.ends_with(finding.remedy); };
    if (std::ranges::any_of(commands.findings, is_same)) continue;
    result.warn(warning, "Fix it, and then reload ukebako.");
  }
  return result;
}

CheckResult invalid_settings(const config::Problems& problems) {
  CheckResult result{"configuration"};
  const std::string lines = config::describe(problems);
  for (const std::string_view line : split(lines, '\n')) {
    result.fail(std::string(line), "Fix it, and then run `ukebako check`.");
  }
  return result;
}

// What a running server has made of an invalid configuration. `ports` reports one that does not
// answer.
void add_server_findings(const std::string& path, CheckResult& result) {
  const auto partial =
      config::load_settings(path, AdminClient::settings(), config::Secrets::admin());
  if (!partial || partial->config->admin.tokens().empty()) return;
  std::string reply;
  try {
    reply = AdminClient(partial->config->admin).call("GET", "/api/status");
  } catch (const ExitException&) {
    return;
  }
  const Result<JsonView> status = JsonView::parse(reply);
  const auto problems = status ? status->at("/problems") : std::nullopt;
  if (!problems) return;
  problems->for_each([&](std::string_view /*key*/, JsonView problem) {
    const std::string code = problem.at("/code").value().text();
    if (code != "fallback_in_use" && code != "destination_faulty") return;
    result.fail(problem.at("/message").value().text(),
                "Once `ukebako check` passes, reload ukebako.");
  });
}

CheckResult check_database(const config::Config& config, std::optional<Time>& last_received_at) {
  const std::string path = store::database_path(config.data_dir);
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !error) {
    return {"database", "There is none yet; `ukebako serve` makes it."};
  }
  ProgressMeter meter;
  const auto keep_going = std::bind_front(
      meter.callback(), upkeep::Progress{upkeep::Progress::Step::checking, path, 0});
  const auto facts = store::check_database_file(path, store::CheckLevel::quick, keep_going);
  if (!facts) {
    return {"database",
            "",
            {{true, facts.error().message,
              "If it is damaged, stop the server and run `ukebako restore` with a backup."}}};
  }
  last_received_at = facts->last_received_at;
  const std::size_t wal_size = size_of_file(path + "-wal");
  CheckResult result{
      "database", fmt::format("It is sound, and holds {} in {}.", counted(facts->events, "event"),
                              format_size(std::filesystem::file_size(path) + wal_size))};
  if (const auto readers = store::Readers::open(config.data_dir)) {
    result.findings = (*readers)->read(
        [&](store::Connection& db) { return upkeep::check_stored_names(db, config); });
  } else {
    result.warn(readers.error().message, "Restart the server.");
  }
  if (wal_size > kWorryingWalSize) {
    result.warn(fmt::format("The WAL has grown to {}.", format_size(wal_size)),
                "Close any other program that keeps a read of the database open.");
  }
  return result;
}

CheckResult check_backups(const config::Config& config) {
  if (!config.backup)
    return {"backups", "None are scheduled, so nothing leaves this machine. See guides/backup.md."};
  const auto backups = upkeep::scheduled_backups(*config.backup);
  constexpr const char* kRemedy = "Start the server; if it is running, its log says why.";
  if (backups.empty()) {
    return {
        "backups", "", {{false, fmt::format("There is none in {}.", config.backup->dir), kRemedy}}};
  }
  const Duration age = system_clock().now() - backups.back().made_at;
  CheckResult result{"backups", fmt::format("The newest is {} old.", format_duration(age))};
  if (age > 2 * config.backup->every) result.warn(result.ok_message, kRemedy);

  const std::optional<Time> uploaded = upkeep::last_upload_at(*config.backup);
  if (!config.backup->upload) {
    result.warn("No backup leaves this machine, unless something else copies them.",
                "Set `upload` in [backup]. See guides/backup.md.");
  } else if (!uploaded || system_clock().now() - *uploaded > 2 * config.backup->every) {
    result.warn(
        uploaded ? fmt::format("No backup has left this machine since {}.", to_rfc3339(*uploaded))
                 : "No backup has left this machine yet.",
        kRemedy);
  }
  return result;
}

CheckResult check_certificates(const config::Config& config) {
  CheckResult result{"certificates"};
  std::vector<std::string> valid;
  const auto examine = [&](std::string_view table, const config::Port& port) {
    if (port.tls_cert.empty()) return;
    const auto certificate = net::TlsCertificate::load(port.tls_cert, port.tls_key);
    if (!certificate) {
      result.fail(
          certificate.error().message,
          fmt::format("Give [{}] a matching pair of PEM files that the service may read.", table));
      return;
    }
    if (const auto url = net::Url::parse(port.public_url); url && !certificate->is_for(url->host)) {
      result.warn(fmt::format("The certificate of [{}] is not for {}.", table, url->host),
                  "Get one for the host of `public_url`, unless a proxy in front has its own.");
    }
    const Time expiry = certificate->expires_at();
    valid.push_back(fmt::format("That of [{}] is valid until {}.", table, to_rfc3339(expiry)));
    if (auto finding =
            upkeep::check_certificate_expiry(table, port, expiry, system_clock().now())) {
      result.findings.push_back(*std::move(finding));
    }
  };
  examine("intake", config.intake);
  examine("admin", config.admin);
  result.ok_message =
      valid.empty() ? "There are none: both ports speak plain HTTP." : join(valid, " ");
  return result;
}

std::vector<CheckResult> run_all_checks(const std::string& path) {
  server::become_service_user(path);
  const auto full = config::load(path, config::Secrets::all(), server::find_script_problems);
  const auto outline =
      config::load_settings(path, {"data_dir", "intake", "admin", "retention", "backup"});
  if (!outline) {
    CheckResult settings = invalid_settings(full ? outline.error() : full.error());
    add_server_findings(path, settings);
    return {settings};
  }

  // A missing secret or an invalid destination keeps nothing else from being examined.
  const config::Config& config = full ? **full : *outline->config;
  const CheckResult commands = check_commands(config);
  std::optional<Time> last_received_at;
  const CheckResult database = check_database(config, last_received_at);
  CheckResult settings = full ? check_settings(config, commands) : invalid_settings(full.error());
  add_server_findings(path, settings);
  return {settings,
          check_permissions(config),
          check_ports(config),
          check_clock(last_received_at),
          check_disk(config),
          database,
          check_backups(config),
          check_certificates(config),
          commands};
}

Exit run_doctor(const Arguments& arguments) {
  Json findings = Json::array();
  std::string text;
  const auto add = [&](std::string_view verdict, const std::string& area,
                       const std::string& finding, const std::string& remedy) {
    findings.push_back({{"area", area},
                        {"verdict", verdict},
                        {"finding", finding},
                        {"remedy", remedy.empty() ? Json() : Json(remedy)}});
    text += fmt::format("{:<8} {:<14} {}\n", verdict, area, finding);
    if (!remedy.empty()) text += fmt::format("{:<23} -> {}\n", "", remedy);
  };
  int problems = 0;
  int warnings = 0;
  Exit status = Exit::done;
  for (const CheckResult& result : run_all_checks(configuration_path(arguments))) {
    if (result.findings.empty()) add("ok", result.area, result.ok_message, "");
    for (const upkeep::Finding& finding : result.findings) {
      add(finding.is_error ? "problem" : "warning", result.area, finding.fact, finding.remedy);
      ++(finding.is_error ? problems : warnings);
      if (!finding.is_error) continue;
      status = std::max(status, result.area == "configuration" ? Exit::misused : Exit::failed);
    }
  }
  text += fmt::format("\n{}, {}.", counted(problems, "problem"), counted(warnings, "warning"));
  print_line(arguments.has("--json") ? to_text({{"findings", findings}}) : text);
  return status;
}

const Registration doctor_registration({
    .name = "doctor",
    .group = Group::operate,
    .summary = "Examine the configuration, the machine and the database, and suggest remedies",
    .example = "sudo ukebako doctor",
    .parameters = {{"--json", "", "Print the findings as JSON"}},
    .run = run_doctor,
});

}  // namespace
}  // namespace ukebako::cli
