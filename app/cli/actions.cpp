// The commands that go through the running server: actions on events, pausing, and signing in.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "admin/actions.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/admin_client.h"
#include "cli/event_text.h"
#include "cli/remains_text.h"
#include "cli/subcommand.h"

namespace ukebako::cli {
namespace {

Json call_admin_api(const AdminClient& client, std::string_view method, const std::string& target,
                    const Json& body = nullptr) {
  return Json::parse(client.call(method, target, body.is_null() ? "" : to_text(body)));
}

Exit print_api_message(const Json& reply) {
  print_line(printable(reply.at("message").get<std::string>()));
  return Exit::done;
}

// While it lives, Ctrl-C and SIGTERM wait to be asked for instead of ending the process.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr); }

  bool comes_within_a_moment() const {
    const timespec moment{.tv_nsec = 100'000'000};
    return sigtimedwait(&signals_, nullptr, &moment) > 0;
  }

 private:
  sigset_t signals_{};
};

// Starts a job, shows its progress until it ends, and stops it on Ctrl-C. Returns its last state.
// An erasure may then be running still, as it is when it has to wait for a reader.
Json run_bulk_job(const AdminClient& client, const Json& request) {
  // From before the start, or Ctrl-C could end this process and leave the job running.
  const BlockedSignals interrupt;
  const Json started = call_admin_api(client, "POST", "/api/bulk", request);
  const std::string target = "/api/bulk/" + to_text(started.at("job"));
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  Json job = call_admin_api(client, "GET", target);
  for (bool waits = true; waits && job.at("state") == "running";) {
    if (shows_progress) {
      std::cerr << fmt::format("\r{} of {} ({})\033[K", to_text(job.at("changed")),
                               to_text(job.at("count")),
                               job.at("changed") == job.at("count") ? "finishing" : "Ctrl-C stops");
    }
    try {
      const bool is_interrupted = interrupt.comes_within_a_moment();
      job = call_admin_api(client, is_interrupted ? "DELETE" : "GET", target);
      waits = !is_interrupted && (job.at("action") != "erase" || job.at("message").is_null());
    } catch (const ExitException& failure) {
      throw ExitException(
          fmt::format("{}\nJob {} is stored, and goes on whenever the server runs. Do not "
                      "start it again.",
                      failure.what(), to_text(started.at("job"))));
    }
  }
  if (shows_progress) std::cerr << "\r\033[K";
  return job;
}

// Such as "2 stale, 1 deleted".
std::string list_counts(const Json& counts) {
  return join(counts.items(), ", ", [](const auto& entry) {
    return fmt::format("{} {}", to_text(entry.value()), entry.key());
  });
}

Exit report_bulk_job(ActionKind kind, const Json& job) {
  constexpr std::array kDone = {"Retried",   "Replayed", "Released",
                                "Cancelled", "Deleted",  "Brought forward"};
  print_line(fmt::format("{} {} of {}.", kDone.at(static_cast<std::size_t>(kind)),
                         to_text(job.at("changed")), counted(job.at("count"), "event")));
  const Json& message = job.at("message");
  const std::string cause = message.is_null() ? "" : printable(message.get<std::string>());
  if (job.at("state") == "stopped") throw ExitException("Stopped before the end.");
  if (job.at("state") == "failed") throw ExitException(cause);
  if (job.at("skipped") != 0) {
    throw ExitException(fmt::format("{} refused ({}). The last: {}",
                                    counted(job.at("skipped"), "event"),
                                    list_counts(job.at("skips")), cause));
  }
  return Exit::done;
}

Exit report_erasure(const AdminClient& client, const Json& job, const std::string& query) {
  const Json& message = job.at("message");
  const std::string cause = message.is_null() ? "Stopped: no more events are deleted."
                                              : printable(message.get<std::string>());
  if (job.at("state") == "failed") throw ExitException(cause);
  if (job.at("state") == "running") {
    throw ExitException(fmt::format(
        "{}\nThe erasure is not finished. Job {} goes on by itself, as soon as it can. Run this "
        "command again to see that it has ended, and what is left.",
        cause, to_text(job.at("id"))));
  }
  print_line(fmt::format("Erased {} of {}, and {}. The database and its WAL are wiped.",
                         to_text(job.at("changed")), counted(job.at("count"), "event"),
                         counted(job.at("rows"), "row")));
  print(remains_text(call_admin_api(client, "POST", "/api/remains", {{"q", query}})));
  if (job.at("state") == "stopped") throw ExitException("Stopped before the end.");
  return Exit::done;
}

Exit run_bulk_action(ActionKind kind, const Arguments& arguments, Json request) {
  const std::string query = *arguments.find("--query");
  if (trim(query).empty()) {
    throw UsageException("--query is empty. For every event, give 'type:*'.");
  }
  const AdminClient client(arguments);
  request.update({{"action", name_of(kind)}, {"q", query}, {"dry_run", true}});
  const Json found = call_admin_api(client, "POST", "/api/bulk", request);
  print_line(fmt::format("The query matches {}, and {} applies to {}.",
                         counted(found.at("matched"), "event"), name_of(kind),
                         to_text(found.at("count"))));
  if (const Json& kinds = found.at("kinds"); !kinds.empty()) {
    print_line(fmt::format("Among them: {}.", list_counts(kinds)));
  }
  const bool is_erasure = kind == ActionKind::erase;
  if (is_erasure && found.at("rows") != 0) {
    print(added_rows_text(found));
  } else if (is_erasure && found.at("count") == 0) {
    print_line("Erasing still wipes the bytes of what was deleted earlier.");
  }
  if (arguments.has("--dry-run") || (found.at("count") == 0 && !is_erasure)) return Exit::done;
  if (isatty(STDIN_FILENO) != 0 && !arguments.has("--yes") && !confirm()) {
    throw ExitException("Nothing was changed.");
  }
  request.update({{"dry_run", false}, {"selection", found.at("selection")}});
  const Json job = run_bulk_job(client, request);
  return is_erasure ? report_erasure(client, job, query) : report_bulk_job(kind, job);
}

Exit act_on_destination(const Arguments& arguments, std::string_view name, std::string_view verb) {
  const std::string target = fmt::format("/api/destinations/{}/{}", percent_encode(name), verb);
  return print_api_message(call_admin_api(AdminClient(arguments), "POST", target));
}

Exit run_event_action(ActionKind kind, const Arguments& arguments) {
  const bool names_events = arguments.has("ID") || arguments.has("--query");
  if (kind == ActionKind::try_now && arguments.has("--destination") && !names_events &&
      !arguments.has("--dry-run")) {
    return act_on_destination(arguments, *arguments.find("--destination"), name_of(kind));
  }
  if (arguments.has("ID") == arguments.has("--query")) {
    throw UsageException(
        "Give either an ID or --query, with the whole query in one pair of quotes.");
  }
  const Json options = {{"destination", arguments.find("--destination")},
                        {"force", arguments.has("--force")}};
  if (arguments.has("--query")) return run_bulk_action(kind, arguments, options);
  if (arguments.has("--dry-run")) throw UsageException("--dry-run goes with --query.");

  const std::string event = fmt::format("/api/events/{}", event_number_argument(arguments));
  const AdminClient client(arguments);
  return print_api_message(
      kind == ActionKind::remove
          ? call_admin_api(client, "DELETE", event)
          : call_admin_api(client, "POST", fmt::format("{}/{}", event, name_of(kind)), options));
}

Subcommand event_action_command(ActionKind kind, std::string summary, std::string_view query) {
  std::vector<Parameter> parameters = {
      {"ID", "", "The event's number in `ukebako events list`"},
      {"--query", "QUERY",
       "Act on all the events that match, in place of an ID. `ukebako events list --help` has the "
       "terms"},
      {"--dry-run", "", "With --query: count them, and change nothing"},
      {"--yes", "", "With --query: do not ask first on a terminal"}};
  if (admin::takes_destination(kind)) {
    parameters.push_back(
        {"--destination", "NAME",
         kind == ActionKind::try_now
             ? "Only the delivery to this destination; by itself, all that wait for it"
             : "Only the delivery to this destination"});
  }
  if (admin::takes_force(kind)) {
    parameters.push_back({"--force", "",
                          kind == ActionKind::release
                              ? "Let it pass even if the source still does not accept it"
                              : "Run it even if the destination's order would skip it"});
  }
  return {.name = std::string(name_of(kind)),
          .group = Group::act,
          .summary = std::move(summary),
          .example = fmt::format("ukebako {0} 42\nukebako {0} --query '{1}' --dry-run",
                                 name_of(kind), query),
          .parameters = std::move(parameters),
          .run = std::bind_front(run_event_action, kind)};
}

Subcommand destination_action_command(const std::string& name, std::string summary) {
  return {.name = name,
          .group = Group::act,
          .summary = std::move(summary),
          .example = fmt::format("ukebako {} deploy", name),
          .parameters = {{"DESTINATION", "", "Its name in the configuration",
                          Parameter::Count::required}},
          .run = [name](const Arguments& arguments) {
            return act_on_destination(arguments, arguments.get("DESTINATION"), name);
          }};
}

Exit run_login(const Arguments& arguments) {
  const Json link = call_admin_api(AdminClient(arguments), "POST", "/api/session/links",
                                   {{"user", arguments.find("--user")}});
  print_line(link.at("url").get<std::string>());
  return Exit::done;
}

const Registration kRetry(event_action_command(
    ActionKind::retry, "Run failed deliveries again, under the same message id", "failed:app"));
const Registration kTryNow(event_action_command(ActionKind::try_now,
                                                "Run waiting retries now, before they are due",
                                                "waiting:app"));
const Registration kReplay(event_action_command(ActionKind::replay,
                                                "Route finished events again, with new message ids",
                                                "source:stripe after:2h"));
const Registration kRelease(event_action_command(ActionKind::release,
                                                 "Check quarantined events again",
                                                 "reason:unknown_version"));
const Registration kCancel(event_action_command(ActionKind::cancel,
                                                "End waiting and running deliveries",
                                                "status:processing"));
const Registration kDelete(event_action_command(ActionKind::remove,
                                                "Delete events; a resend is still a duplicate",
                                                "type:ping"));
const Registration kErase({
    .name = "erase",
    .group = Group::act,
    .summary =
        "Delete events and their rows, wipe their bytes from the database, list what is left",
    .example = "ukebako erase --query 'customer@example.com' --dry-run",
    .parameters = {{"--query", "QUERY",
                    "The events to erase. `ukebako events list --help` has the terms",
                    Parameter::Count::required},
                   {"--dry-run", "", "Count them, and change nothing"},
                   {"--yes", "", "Do not ask first on a terminal"}},
    .run =
        [](const Arguments& arguments) {
          return run_bulk_action(ActionKind::erase, arguments, Json::object());
        },
});

const Registration kPause(
    destination_action_command("pause", "Stop a destination's deliveries until resume"));
const Registration kResume(
    destination_action_command("resume", "Continue a paused, held or disabled destination"));

const Registration kLogin({
    .name = "login",
    .group = Group::operate,
    .summary = "Print a link that signs a browser in, once and within 15 minutes",
    .example = "ukebako login\nukebako login --user oncall",
    .parameters = {{"--user", "NAME", "Whose link it is; by default admin"}},
    .run = run_login,
});

}  // namespace
}  // namespace ukebako::cli
