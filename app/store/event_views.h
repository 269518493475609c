// Events as people look at them. For use inside Store::read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/message.h"
#include "model/event.h"
#include "model/filter_refusal.h"
#include "model/outcome.h"
#include "store/connection.h"
#include "store/sheet_origins.h"

namespace ukebako::store {

// A line of a list. Nothing in it comes from the payload, so a large body costs nothing.
struct EventSummary {
  struct Delivery {
    std::string destination;
    std::string message_id;
    DeliveryStatus status;
    std::optional<std::string> reason;
    std::optional<Message> note;
    int attempts;
    Time routed_at;
    std::optional<Time> due_at;  // of a retry
    bool in_line;                // waits behind another event of its lane
    bool awaits_filter;
    std::optional<Time> finished_at;
  };

  EventNumber number;
  std::string source;
  Envelope envelope;
  EventStatus status;
  std::optional<QuarantineReason> quarantine;
  std::optional<Message> note;
  Time received_at;
  std::optional<Time> processed_at;
  std::size_t body_size;
  std::int64_t duplicates;
  std::vector<Delivery> deliveries;
};

struct EventDetail : EventSummary {
  struct Attempt {
    std::string destination;
    int number;
    std::string message_id;
    Time started_at;
    std::optional<Duration> duration;
    std::optional<Verdict> outcome;  // none while it runs
    std::optional<int> code;
    std::optional<Message> summary;
    std::string output;
    std::optional<std::string> sent;
    std::optional<Cut> output_cut;
  };

  struct Action {
    Time at;
    std::string name;
    std::optional<std::string> destination;
    bool forced;
    std::optional<Message> note;
    std::string by;
  };

  struct Variant {
    std::int64_t id;
    std::string kind;
    Time received_at;
    std::size_t body_size;
    std::optional<Message> note;
  };

  std::optional<Time> sent_at;
  std::optional<Time> last_duplicate_at;
  std::string body_sha256;
  Request request;  // without its body
  std::optional<std::size_t> batch_size;
  std::optional<std::size_t> reply_size;
  std::optional<std::string> confirmation_url;  // not stored: the provider finds it in the body
  std::vector<Attempt> attempts;                // of all its deliveries, oldest first
  std::vector<FilterRefusal> filter_refusals;
  std::vector<Action> history;
  std::vector<Variant> variants;
  std::vector<AddedRows> added_rows;
};

std::optional<EventSummary> event_summary(Connection& db, EventNumber number);
std::vector<EventSummary> event_summaries(Connection& db, const std::vector<EventNumber>& numbers);
std::optional<EventDetail> event_detail(Connection& db, EventNumber number);

// The exact bytes of an event, of the batch that it came in, of its reply, and of another body
// that came under its id.
std::optional<std::string> event_body(Connection& db, EventNumber number);
std::optional<std::string> event_batch_body(Connection& db, EventNumber number);
std::optional<std::string> event_reply_body(Connection& db, EventNumber number);
std::optional<std::string> event_variant_body(Connection& db, EventNumber number,
                                              std::int64_t variant);

}  // namespace ukebako::store
