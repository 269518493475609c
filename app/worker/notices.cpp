#include "worker/notices.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/crypto.h"
#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"
#include "store/arrivals.h"
#include "store/payloads.h"

namespace ukebako::worker {
namespace {

constexpr std::array kDestinationNews{NoticeType::destination_down,
                                      NoticeType::destination_recovered,
                                      NoticeType::destination_disabled};

bool is_destination_news(NoticeType type) {
  return std::find(kDestinationNews.begin(), kDestinationNews.end(), type) !=
         kDestinationNews.end();
}

// In the shape that an `envelope` source takes.
std::string notice_body(const config::Config& config, const Envelope& envelope,
                        const Notice& notice, std::int64_t repeats) {
  const Time at = envelope.occurred_at.value();
  std::string message = notice.message;
  if (repeats > 0) {
    message =
        fmt::format("This happened {}, most recently at {}: {}", counted(repeats, "more time"),
                    config.time_zone.format("%F %R %Z", at), message);
  }
  std::string url = "null";
  if (!config.admin.public_url.empty()) {
    const std::string link = config.admin.public_url + '/' + notice.page;
    message += '\n' + link;  // apart from the command that a message may end with
    url = json_string(link);
  }
  return fmt::format(R"({{"event_id":"{}","event_type":"{}","occurred_at":"{}","schema_version":1,)"
                     R"("data":{{"message":{},"subject":{},"count":{},"url":{}}}}})",
                     envelope.id, envelope.type, to_rfc3339(at), json_string(to_utf8(message)),
                     json_string(to_utf8(notice.subject)), std::max<std::int64_t>(repeats, 1), url);
}

}  // namespace

bool Notices::add(Notice notice) {
  const std::lock_guard lock(mutex_);
  // A summary that comes late must not have the last word on a destination that has changed since.
  for (const NoticeType older : kDestinationNews) {
    if (older == notice.type || !is_destination_news(notice.type)) continue;
    const auto outdated = groups_.find({older, notice.subject});
    if (outdated != groups_.end()) outdated->second.summary.repeats = 0;
  }
  const auto [entry, is_first] = groups_.try_emplace({notice.type, notice.subject});
  Group& group = entry->second;
  group.quiet_at = clock_.steady() + kQuietTime;
  if (is_first) {
    group.first = {std::move(notice), clock_.now()};
    group.summary_due = clock_.steady() + group.wait;
  } else {
    group.summary = {std::move(notice), clock_.now(), group.summary.repeats + 1};
  }
  return is_first;
}

bool Notices::flush(Flush which) {
  const std::lock_guard lock(flushing_);
  const std::vector<Message> messages = due_messages(which);
  if (messages.empty() || !store_messages(messages)) return false;
  forget(messages);
  return true;
}

std::vector<Notices::Message> Notices::due_messages(Flush which) {
  const std::lock_guard lock(mutex_);
  const SteadyTime now = clock_.steady();
  std::erase_if(groups_, [now](const auto& entry) {
    return !entry.second.first && entry.second.summary.repeats == 0 && entry.second.quiet_at <= now;
  });
  std::vector<Message> messages;
  for (const auto& entry : groups_) {
    const Group& group = entry.second;
    if (group.first) messages.push_back(*group.first);
    const bool is_due = which == Flush::all || std::min(group.summary_due, group.quiet_at) <= now;
    if (group.summary.repeats > 0 && is_due) messages.push_back(group.summary);
  }
  std::stable_sort(messages.begin(), messages.end(),
                   [](const Message& a, const Message& b) { return a.at < b.at; });
  return messages;
}

void Notices::forget(const std::vector<Message>& stored) {
  const std::lock_guard lock(mutex_);
  for (const Message& message : stored) {
    Group& group = groups_.at({message.notice.type, message.notice.subject});
    if (message.repeats == 0) {
      group.first.reset();
      continue;
    }
    group.summary.repeats -= std::min(group.summary.repeats, message.repeats);
    group.wait = std::min(group.wait * 4, kLongestSummaryWait);
    group.summary_due = clock_.steady() + group.wait;
  }
}

bool Notices::store_messages(const std::vector<Message>& messages) {
  const auto config = live_.get();
  store::Consignment consignment{
      .source = kNoticeSource,
      .received_at = clock_.now(),
      .request = store::encode_request({.headers = {{"Content-Type", "application/json"}}})};
  std::vector<std::string> bodies;
  bodies.reserve(messages.size());  // the arrivals point into them
  for (const Message& message : messages) {
    const Envelope envelope{.id = random_uuid(),
                            .id_origin = IdOrigin::random,
                            .type = std::string(name_of(message.notice.type)),
                            .version = "1",
                            .occurred_at = message.at};
    bodies.push_back(notice_body(*config, envelope, message.notice, message.repeats));
    consignment.arrivals.push_back(
        {.envelope = envelope, .body = bodies.back(), .body_sha256 = sha256(bodies.back())});
  }
  return static_cast<bool>(
      store_.write([&](store::Connection& db) { store::store_arrivals(db, consignment); }));
}

}  // namespace ukebako::worker
