#include "server/server.h"

#include "admin/audit.h"
#include "base/exit.h"
#include "base/log.h"
#include "base/message.h"
#include "base/text.h"
#include "net/client/resolver.h"
#include "server/systemd.h"
#include "store/sheets.h"
#include "upkeep/backup.h"
#include "upkeep/backup_upload.h"
#include "upkeep/findings.h"

namespace ukebako::server {
namespace {

// Shorter than the unit's TimeoutStopSec.
constexpr Duration kGraceForAttempts = 20s;

Result<std::optional<net::TlsCertificate>> certificate_of(const config::Port& port) {
  if (port.tls_cert.empty()) return std::optional<net::TlsCertificate>();
  Result<net::TlsCertificate> certificate = net::TlsCertificate::load(port.tls_cert, port.tls_key);
  if (!certificate) return certificate.error();
  return std::optional(*std::move(certificate));
}

ReloadResult result_of(const admin::ProcessStatus::Reload& report, const config::Config& config) {
  if (!report.errors.empty()) {
    return {Exit::misused, fmt::format("{}\nNot reloaded. The old configuration stays in force.\n",
                                       join(report.errors, "\n"))};
  }
  ReloadResult result;
  for (const auto& warning : config.warnings) result.text += fmt::format("warning: {}\n", warning);
  result.text += fmt::format("Reloaded {}.\n", config.path);
  for (const auto& change : report.needs_restart) result.text += fmt::format("{}\n", change);
  for (const auto& [name, destination] : config.destinations) {
    if (!destination.error) continue;
    result.exit = Exit::misused;
    result.text +=
        fmt::format("{}\nThe events of {} wait until this is fixed.\n", *destination.error, name);
  }
  return result;
}

// Those of `some` who are not among `others`.
std::string names_of_other_users(const config::Admin& some, const config::Admin& others) {
  std::vector<std::string_view> names = keys_of(some.users);
  std::erase_if(names, [&](std::string_view name) { return others.users.contains(name); });
  return join(names, ", ");
}

}  // namespace

Server::Server(const std::shared_ptr<const config::Config>& config, const Loader& loader)
    : loader_(loader),
      live_(config),
      status_{.started_at = clock_.now()},
      store_(must(store::Store::open({.data_dir = config->data_dir}))),
      listeners_(open_listeners(*config)),
      workbooks_(store::make_workbooks(store_->readers())),
      worker_(live_, *store_, *workbooks_, clock_,
              destinations::factory({clock_, net::system_resolver(), *workbooks_})),
      intake_(live_, *store_, clock_, intake_hooks()),
      admin_(live_, *store_, worker_, *workbooks_, clock_, [this] { return process_status(); }),
      upkeep_(live_, *store_, clock_, notifier(), notice_raiser()),
      catch_up_(live_, *store_, clock_, net::system_resolver(), notice_raiser()),
      intake_port_(
          std::move(listeners_.intake),
          {.handler = [this](net::Exchange& exchange) { return intake_.handle(exchange); },
           .on_rejected = [this](const auto& rejected) { intake_.record_rejection(rejected); },
           .certificate = must(certificate_of(config->intake), Exit::misused),
           .spool = {config->data_dir, [this] { return live_.get()->retention.min_free_space; }},
           // Or those that a commit wakes would push aside the writer, which all wait for.
           .waking = net::WakePolicy::batch}),
      admin_port_(std::move(listeners_.admin),
                  {.handler = [this](net::Exchange& exchange) { return admin_.handle(exchange); },
                   .certificate = must(certificate_of(config->admin), Exit::misused),
                   .spool = {config->data_dir}}) {}

intake::Hooks Server::intake_hooks() {
  return {.on_stored = [this] { worker_.wake(); },
          .await_reply = std::bind_front(&worker::Worker::await_reply, &worker_),
          .get = std::bind_front(&worker::Worker::get, &worker_),
          .health = [this] { return admin::health_response(*store_); },
          .raise_notice = notice_raiser()};
}

Notify Server::notifier() { return std::bind_front(&worker::Worker::notify, &worker_); }

store::RaiseNotice Server::notice_raiser() {
  return std::bind_front(&worker::Worker::raise_notice, &worker_);
}

void Server::start(const Loader::Loaded& loaded) {
  note_origin(loaded);
  apply_configuration(*live_.get());
  worker_.start();
  intake_.start();
  intake_port_.start();
  admin_port_.start();
  upkeep_.start();
  catch_up_.start();
}

// What the start and a reload have in common.
void Server::apply_configuration(const config::Config& config) {
  log::configure(config.log_level, systemd::logs_to_journal());
  store_->set_min_free_space(config.retention.min_free_space);
  admin_.end_sessions_of_removed_users();

  try {
    for (const upkeep::Finding& finding : store_->read(
             [&](store::Connection& db) { return upkeep::check_stored_names(db, config); })) {
      log::warning("{} {}", finding.fact, finding.remedy);
    }
  } catch (const std::exception& error) {
    log::warning("The stored names cannot be read: {}", error.what());
  }
  for (const std::string& warning : config.warnings) log::warning("{}", warning);
  for (const auto& [name, destination] : config.destinations) {
    if (!destination.error) continue;
    const notice::DestinationUnusable faulty{name, *destination.error};
    log::error("{}", text_of(faulty).message());
    worker_.notify(faulty);
  }
}

// Keeps a copy of the real file, or says that the copy is in use.
void Server::note_origin(const Loader::Loaded& loaded) {
  std::vector<Message> warnings;
  if (const Result<> kept = loader_.keep_copy(loaded); !kept) {
    warnings.push_back(Message("fallback.not_saved", "The fallback copy was not saved. {cause}",
                               kept.error().message));
    log::warning("{}", warnings.back());
  }
  std::optional<Message> fallback_in_use;
  if (!loaded.errors.empty()) {
    const notice::FallbackInUse in_use{loaded.file.name, std::ssize(loaded.errors),
                                       loaded.errors.front()};
    fallback_in_use = text_of(in_use).message();
    for (const std::string& line : loaded.errors) log::error("{}", line);
    log::error("{}", *fallback_in_use);
    worker_.notify(in_use);
  }
  const MutexLock lock(mutex_);
  status_.warnings = std::move(warnings);
  status_.fallback_in_use = std::move(fallback_in_use);
}

// Gives the keys whose change needs a restart.
std::vector<std::string> Server::put_in_force(const Loader::Loaded& loaded) {
  const std::shared_ptr<const config::Config> running = live_.get();
  const auto config = config::reloadable_part(*running, *loaded.config);
  auto intake_certificate = must(certificate_of(config->intake));
  auto admin_certificate = must(certificate_of(config->admin));

  live_.set(config);
  intake_port_.set_certificate(std::move(intake_certificate));
  admin_port_.set_certificate(std::move(admin_certificate));
  note_origin(loaded);
  apply_configuration(*config);
  worker_.reconfigure();
  return config::changes_needing_restart(*running, *loaded.config);
}

void Server::audit_reload(const std::string& by, const config::Config& before, bool is_refused) {
  const auto after = live_.get();
  admin::AuditRecorder audit(*store_, clock_, "reload");
  audit.entry.by = by;
  audit.entry.details = {{"result", is_refused ? "refused" : ""},
                         {"users_added", names_of_other_users(after->admin, before.admin)},
                         {"users_removed", names_of_other_users(before.admin, after->admin)}};
  std::erase_if(audit.entry.details, [](const auto& detail) { return detail.second.empty(); });
  audit.write_alone();
}

ReloadResult Server::reload(const std::string& by) {
  const std::shared_ptr<const config::Config> before = live_.get();
  admin::ProcessStatus::Reload report{.at = clock_.now()};
  try {
    if (const auto loaded = loader_.load_again(*before)) {
      for (const std::string& key : put_in_force(*loaded)) {
        report.needs_restart.push_back(
            Message("config.needs_restart", "The change to {key} needs a restart.", key));
      }
    } else {
      report.errors = loaded.error();
    }
  } catch (const std::exception& error) {
    report.errors.emplace_back(error.what());
  }
  audit_reload(by, *before, !report.errors.empty());
  {
    const MutexLock lock(mutex_);
    status_.last_reload = report;
  }
  for (const std::string& change : report.needs_restart) log::warning("{}", change);
  for (const std::string& line : report.errors) log::error("{}", line);
  if (report.errors.empty()) {
    log::info("Reloaded {}.", live_.get()->path);
  } else {
    log::error("Not reloaded: the file has {}, so the old configuration stays in force.",
               counted(std::ssize(report.errors), "error"));
    worker_.notify(notice::ReloadRefused{std::ssize(report.errors), report.errors.front()});
  }
  return result_of(report, *live_.get());
}

// Events are still taken in while attempts finish: a sender that never retries must not have to
// wait for a long deploy.
void Server::stop() {
  worker_.stop(kGraceForAttempts);
  admin_port_.begin_stop();
  intake_port_.stop();
  admin_port_.stop();
}

admin::ProcessStatus Server::process_status() const {
  MutexLock lock(mutex_);
  admin::ProcessStatus status = status_;
  lock.unlock();
  const auto config = live_.get();
  status.warnings.insert(status.warnings.end(), config->warnings.begin(), config->warnings.end());
  if (config->backup) {
    const auto backups = upkeep::scheduled_backups(*config->backup);
    if (!backups.empty()) status.last_backup_at = backups.back().made_at;
    status.last_upload_at = upkeep::last_upload_at(*config->backup);
  }
  for (const auto& [source, stats] : intake_.stats()) {
    if (stats.handshake_token) status.handshake_tokens[source] = *stats.handshake_token;
    for (const auto& [result, count] : stats.requests) {
      status.requests.push_back({source, std::string(result), count});
    }
  }
  return status;
}

}  // namespace ukebako::server
