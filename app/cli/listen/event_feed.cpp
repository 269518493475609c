#include "cli/listen/event_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "admin/event_scan.h"
#include "base/exit.h"
#include "base/json.h"

namespace ukebako::cli {
namespace {

// A laptop that changes its network is never told that its connection is dead.
constexpr Duration kFeedTimeout = 30s;
constexpr std::size_t kSlowestBytesPerSecond = 20 * kKiB;

std::vector<Field> fields_of_json(const Json& list) {
  std::vector<Field> fields;
  for (const Json& field : list) {
    fields.push_back({field.at("name").get<std::string>(), field.at("value").get<std::string>()});
  }
  return fields;
}

std::optional<providers::Profile> profile_of_json(const Json& event) {
  if (event.at("provider").is_null()) return std::nullopt;
  const providers::Preset* preset = providers::find_preset(event.at("provider").get<std::string>());
  if (preset == nullptr) return std::nullopt;
  providers::Profile profile(*preset);
  if (const auto table = fields_of_json(event.at("signature")); !table.empty()) {
    const auto scheme = providers::parse_signature(table);
    if (!scheme) return std::nullopt;
    profile.schemes = {*scheme};
  }
  return profile;
}

}  // namespace

MirroredEvent fetch_event(const AdminClient& server, EventNumber number) {
  const std::string route = fmt::format("/api/events/{}", number);
  const Json json = Json::parse(server.get(route + "/mirror", kFeedTimeout));
  const std::chrono::seconds download(json.at("body_size").get<std::size_t>() /
                                      kSlowestBytesPerSecond);
  MirroredEvent event{
      .number = number,
      .source = json.at("source").get<std::string>(),
      .type = json.at("event_type").get<std::string>(),
      .received_at = parse_rfc3339(json.at("received_at").get<std::string>()).value_or(Time()),
      .profile = profile_of_json(json),
      .request = {.method = json.at("method").get<std::string>(),
                  .query = json.at("query").get<std::string>(),
                  .body = server.get(route + "/body", kFeedTimeout + download)}};
  for (const Field& header : fields_of_json(json.at("headers"))) {
    event.request.headers.add(header.name, header.value);
  }
  return event;
}

EventFeed::EventFeed(const AdminClient& server, std::string query)
    : server_(server), query_(std::move(query)) {}

std::vector<EventNumber> EventFeed::begin(std::size_t count) {
  seen_ = newest();
  return find(0, seen_, count);
}

std::vector<EventNumber> EventFeed::begin_after(EventNumber number) {
  seen_ = newest();
  if (number > seen_) {
    throw ExitException(fmt::format("There is no event {}, nor any later one.", number));
  }
  return find(number, seen_, std::numeric_limits<std::size_t>::max());
}

std::vector<EventNumber> EventFeed::next() {
  const EventNumber end = newest();
  std::vector<EventNumber> found;
  if (end > seen_) found = find(seen_, end, std::numeric_limits<std::size_t>::max());
  seen_ = end;  // also if it is lower: after a restore, the numbers go on from the backup's
  return found;
}

EventNumber EventFeed::newest() const {
  const Json page = Json::parse(server_.get("/api/events?limit=1", kFeedTimeout));
  const Json& events = page.at("events");
  return events.empty() ? 0 : events.front().at("id").get<EventNumber>();
}

// It asks even if `limit` is zero, so that an invalid query is refused at the start.
std::vector<EventNumber> EventFeed::find(EventNumber above, EventNumber up_to,
                                         std::size_t limit) const {
  const std::string route =
      fmt::format("/api/events?q={}&after={}&limit={}&cursor=", percent_encode(query_), above,
                  admin::kMaxPageSize);
  std::vector<EventNumber> found;
  Json cursor = std::to_string(up_to + 1);
  do {
    const Json page = Json::parse(server_.get(route + cursor.get<std::string>(), kFeedTimeout));
    for (const Json& event : page.at("events")) found.push_back(event.at("id").get<EventNumber>());
    cursor = page.at("next_cursor");
  } while (found.size() < limit && !cursor.is_null());
  found.resize(std::min(found.size(), limit));
  std::reverse(found.begin(), found.end());
  return found;
}

}  // namespace ukebako::cli
