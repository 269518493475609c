// `run`: calls a function of a script through the running server, and waits for its end.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <thread>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/admin_client.h"
#include "cli/subcommand.h"

namespace ukebako::cli {
namespace {

constexpr Duration kPollWhileFunctionRuns = 100ms;
constexpr int kPollsPerPauseCheck = 10;

bool is_script_paused(const AdminClient& client, const Json& name) {
  const Json reply = Json::parse(client.call("GET", "/api/destinations"));
  const Json& all = reply.at("destinations");
  return std::any_of(all.begin(), all.end(), [&](const Json& destination) {
    return destination.at("name") == name && destination.at("state") == "paused";
  });
}

// The event, once its delivery has ended or waits for a retry.
Json await_end_of_run(const AdminClient& client, const std::string& event) try {
  bool has_told_of_pause = false;
  for (int polls = 1;; ++polls, std::this_thread::sleep_for(kPollWhileFunctionRuns)) {
    Json detail = Json::parse(client.call("GET", "/api/events/" + event));
    const Json& delivery = detail.at("deliveries").at(0);
    if (!delivery.at("finished_at").is_null() || !delivery.at("due_at").is_null()) return detail;
    if (!has_told_of_pause && polls % kPollsPerPauseCheck == 0 &&
        delivery.at("status") == "pending" &&
        is_script_paused(client, delivery.at("destination"))) {
      has_told_of_pause = true;
      std::cerr << fmt::format(
          "The script has been paused, so event {0} waits until it is resumed. "
          "`ukebako cancel {0}` ends the run.\n",
          event);
    }
  }
} catch (const AdminException& error) {
  throw ExitException(
      fmt::format("{}\nThe run is stored. See `ukebako events show {}`.", error.what(), event),
      Exit::failed);
}

void print_log_of_run(const Json& attempt) {
  const auto log = attempt.at("output").get<std::string>();
  if (attempt.at("output_cut") == "start") std::cerr << "The start of the log is left out.\n";
  std::vector<std::string_view> lines = split(log, '\n');
  if (lines.back().empty()) lines.pop_back();
  for (const std::string_view line : lines) print_line(printable(line));
}

Exit run_function(const Arguments& arguments) {
  const AdminClient client(arguments);
  const Json started = Json::parse(client.call(
      "POST", "/api/destinations/" + percent_encode(arguments.get("DESTINATION")) + "/run",
      to_text({{"function", arguments.get("FUNCTION")}})));
  const std::string event = to_text(started.at("event"));
  const Json detail = await_end_of_run(client, event);

  const Json& delivery = detail.at("deliveries").at(0);
  const Json& attempts = detail.at("attempts");
  if (!attempts.empty()) print_log_of_run(attempts.back());
  const Json& note = delivery.at("note");
  const Json& result = note.is_null() && !attempts.empty() ? attempts.back().at("summary") : note;
  std::cout.flush();
  std::cerr << fmt::format("Event {}: {}{}\n", event,
                           printable(result.is_string() ? result.get<std::string>() : ""),
                           delivery.at("due_at").is_null() ? "" : " It will be tried again.");
  return delivery.at("status") == "succeeded" ? Exit::done : Exit::failed;
}

const Registration run_registration({
    .name = "run",
    .group = Group::act,
    .summary = "Run a function of a script, and print its log",
    .example = "ukebako run script setUp",
    .parameters = {{"DESTINATION", "", "A destination of kind \"script\"",
                    Parameter::Count::required},
                   {"FUNCTION", "", "It gets no argument. After you edit it, run `ukebako reload`",
                    Parameter::Count::required}},
    .run = run_function,
});

}  // namespace
}  // namespace ukebako::cli
