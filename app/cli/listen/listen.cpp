// `ukebako listen`: mirrors events to an app under development.
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "admin/query.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/listen/development_secret.h"
#include "cli/listen/event_feed.h"
#include "cli/listen/mirror.h"
#include "cli/table.h"
#include "config/secrets.h"

namespace ukebako::cli {
namespace {

constexpr Duration kListenPoll = 250ms;
constexpr Duration kListenRetry = 500ms;
constexpr Duration kLongestListenPause = 5s;
constexpr int kDropsBeforeAWord = 3;

// Without a terminal, sshd sends no signal when the connection ends. A command that stayed behind
// would post everything a second time through the next tunnel.
void wait_while_output_is_read(Duration duration) {
  pollfd output{.fd = STDOUT_FILENO};
  if (poll(&output, 1, static_cast<int>(duration.count())) > 0) {
    throw ExitException("Stopped, since the output is closed.");
  }
}

// Calls `attempt` until it succeeds, and reports only the start and the end of an outage.
template <typename Attempt>
auto wait_for_party(std::string_view party, const Attempt& attempt) {
  auto result = attempt();
  if (result) return *std::move(result);
  fmt::print(stderr, "ukebako: Waiting for {}. {}\n", party, result.error().message);
  while (!result) {
    wait_while_output_is_read(kListenRetry);
    result = attempt();
  }
  fmt::print(stderr, "ukebako: Going on, since {} answers again.\n", party);
  return *std::move(result);
}

template <typename Call>
auto wait_for_server(const Call& call) {
  return wait_for_party("the server", [&]() -> Result<decltype(call())> {
    try {
      return call();
    } catch (const AdminException& failure) {
      if (!failure.is_temporary()) throw;
      return Error{failure.what()};
    }
  });
}

// An event whose connection the app closes with no answer. It is never skipped, since a tunnel
// does the same while the app behind it is down.
class DroppedEvent {
 public:
  explicit DroppedEvent(EventNumber number) : number_(number) {}

  void count_and_pause() {
    if (++drops_ == next_word_) {
      next_word_ *= 2;
      fmt::print(stderr,
                 "ukebako: Event {0} was sent {1} times and got no answer. The app crashes on it, "
                 "or is down behind a tunnel. Later events wait. To go on without it, start again "
                 "with --after {0}.\n",
                 number_, drops_);
    }
    wait_while_output_is_read(std::min<Duration>(kListenRetry * (drops_ - 1), kLongestListenPause));
  }

 private:
  EventNumber number_;
  int drops_ = 0;
  int next_word_ = kDropsBeforeAWord;
};

std::string listen_url_option(const Arguments& arguments, std::string_view name) {
  std::string url(trim(split_once(arguments.get(name), '#').first));
  const auto checked = net::check_url(url, {.allow_private = true});
  if (checked) return url;
  throw ExitException(fmt::format("{}: {}", name, checked.error().message), Exit::misused);
}

AdminClient server_to_listen_to(const Arguments& arguments) {
  if (arguments.has("--server") != arguments.has("--token-file")) {
    throw ExitException("Give both --server and --token-file, or neither.", Exit::misused);
  }
  if (!arguments.has("--server")) return AdminClient(arguments);
  return {listen_url_option(arguments, "--server"),
          must(config::read_secret_file(arguments.get("--token-file")), Exit::misused),
          arguments.find("--ca-file").value_or("")};
}

// An app expects its provider's events, so ukebako's own notices come only if they are named.
std::string query_to_listen_for(const Arguments& arguments) {
  std::string query = join(arguments.all("QUERY"), " ");
  const EventFilter filter =
      must(admin::parse_query(query, TimeZone(), system_clock().now()), Exit::misused);
  bool names_a_source = false;
  bool names_an_outcome = false;
  for (const std::vector<Criterion>& alternatives : filter.required) {
    for (const Criterion& criterion : alternatives) {
      names_a_source |= criterion.subject == Criterion::Subject::source;
      names_an_outcome |= criterion.subject == Criterion::Subject::status ||
                          criterion.subject == Criterion::Subject::failed_destination;
    }
  }
  if (names_an_outcome) {
    fmt::print(stderr,
               "ukebako: A new event is tested once, as it arrives. One that fails or succeeds "
               "later is found only by --last.\n");
  }
  return names_a_source
             ? query
             : fmt::format("-source:{} -source:{} {}", kNoticeSource, kScriptSource, query);
}

std::string secret_to_listen_with(const Arguments& arguments) {
  if (const auto given = arguments.find("--secret-file")) {
    return must(config::read_secret_file(*given), Exit::misused);
  }
  const std::string file = development_secret_file();
  std::string secret = must(config::read_secret_file(file));
  print_line(fmt::format("Give your app this development secret, which is kept in {}:\n  {}", file,
                         secret));
  return secret;
}

class Listener {
 public:
  Listener(const AdminClient& server, const Arguments& arguments, std::string url)
      : server_(server),
        zone_(zone_of(server)),
        mirror_(std::move(url), secret_to_listen_with(arguments),
                arguments.find("--ca-file").value_or("")) {}

  Exit mirror_one(EventNumber number) {
    const auto status = post(fetch_event(server_, number));
    if (!status) throw ExitException(status.error().message);
    return *status / 100 == 2 ? Exit::done : Exit::failed;
  }

  [[noreturn]] void follow(std::string query, std::size_t last, std::optional<EventNumber> after) {
    EventFeed feed(server_, std::move(query));
    std::vector<EventNumber> numbers = after ? feed.begin_after(*after) : feed.begin(last);
    print_line("Listening. Stop with Ctrl-C.");
    for (;;) {
      for (const EventNumber number : numbers) mirror_despite_outages(number);
      wait_while_output_is_read(numbers.empty() ? kListenPoll : 0ms);
      numbers = wait_for_server([&] { return feed.next(); });
    }
  }

 private:
  static TimeZone zone_of(const AdminClient& server) {
    const Json status = Json::parse(server.get("/api/status", 30s));
    return TimeZone::named(status.at("time_zone").get<std::string>()).value_or(TimeZone());
  }

  void mirror_despite_outages(EventNumber number) {
    try {
      const MirroredEvent event = wait_for_server([&] { return fetch_event(server_, number); });
      DroppedEvent dropped(number);
      wait_for_party("the app", [&]() -> Result<int> {
        const auto status = post(event);
        if (status) return *status;
        if (status.error().kind == net::ClientError::Kind::broken) dropped.count_and_pause();
        return Error{status.error().message};
      });
    } catch (const AdminException& failure) {
      if (failure.status != 404) throw;
      fmt::print(stderr, "ukebako: Cannot mirror event {}. {}\n", number, failure.what());
    }
  }

  // The app's status. An error means that it gave no answer, and may give one later.
  Result<int, net::ClientError> post(const MirroredEvent& event) {
    using Kind = net::ClientError::Kind;
    const SteadyTime start = system_clock().steady();
    const auto answer = mirror_.post(event);
    if (!answer) {
      const net::ClientError& failure = answer.error();
      if (failure.kind == Kind::forbidden || failure.kind == Kind::invalid) {
        throw ExitException(failure.message);
      }
      return failure;
    }
    const auto took = std::chrono::duration_cast<Duration>(system_clock().steady() - start);
    table_.add({std::to_string(event.number), zone_.format("%Y-%m-%d %H:%M:%S", event.received_at),
                event.source, event.type.empty() ? "-" : event.type, std::to_string(answer->status),
                format_duration(took), std::string(trim(answer->body))});
    print(table_.take_text());
    return answer->status;
  }

  const AdminClient& server_;
  const TimeZone zone_;
  Mirror mirror_;
  Table table_{{{.heading = "ID", .align = Table::Align::right},
                {"RECEIVED"},
                {"SOURCE"},
                {"TYPE", 40},
                {"STATUS"},
                {.heading = "TIME", .align = Table::Align::right},
                {"REPLY", 60}}};
};

Exit run_listen(const Arguments& arguments) {
  const std::optional<EventNumber> only = arguments.integer("--event", 1);
  const std::int64_t last = arguments.integer("--last", 0).value_or(0);
  const std::optional<EventNumber> after = arguments.integer("--after", 0);
  if (only && (after || arguments.has("--last") || arguments.has("QUERY"))) {
    throw ExitException("--event takes no query, no --last and no --after.", Exit::misused);
  }
  if (after && arguments.has("--last")) {
    throw ExitException("Give --last or --after, not both.", Exit::misused);
  }
  std::string url = listen_url_option(arguments, "--to");
  std::string query = query_to_listen_for(arguments);
  const AdminClient server = server_to_listen_to(arguments);
  Listener listener(server, arguments, std::move(url));
  if (only) return listener.mirror_one(*only);
  listener.follow(std::move(query), static_cast<std::size_t>(last), after);
}

const Registration kListen({
    .name = "listen",
    .group = Group::test,
    .summary = "Mirror events to an app under development, signed with a development secret",
    .example = "ukebako listen --to http://localhost:3000/hooks source:stripe\n"
               "ukebako listen --to http://localhost:3000/hooks --last 5 source:stripe\n"
               "ukebako listen --to http://localhost:3000/hooks --event 42",
    .parameters = {{"QUERY", "", "Which events, as for `ukebako events list`",
                    Parameter::Count::any},
                   {"--to", "URL", "Where the app takes webhooks", Parameter::Count::required},
                   {"--last", "N", "Begin with this many earlier events"},
                   {"--after", "ID", "Begin with the events that came after this one"},
                   {"--event", "ID", "Post only this event, and exit"},
                   {"--secret-file", "FILE",
                    "The secret to sign with; by default one is made and kept"},
                   {"--server", "URL", "The admin port of a server, in place of a configuration"},
                   {"--token-file", "FILE", "That server's viewer token"},
                   {"--ca-file", "FILE", "Certificates to trust for --server and --to"}},
    .run = run_listen,
});

}  // namespace
}  // namespace ukebako::cli
