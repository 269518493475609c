// Storing events and recognising their duplicates. For use inside Store::write.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "store/connection.h"

namespace ukebako::store {

// One event of a request. The views are borrowed.
struct Arrival {
  Envelope envelope;  // an id from content is the bare hash
  std::optional<Quarantine> quarantine;
  std::string_view body;
  std::string body_sha256;
};

// A verified request, with everything worked out that need not be on the writer's thread.
struct Consignment {
  std::string_view source;
  Time received_at;
  Duration dedup_window{};  // for ids from content
  std::string request;      // from encode_request()
  std::vector<Arrival> arrivals;
  std::optional<std::string_view> batch_body;     // the body as received, if it was split
  std::optional<std::string_view> former_source;  // whose events may not all have moved yet
  bool may_be_caught_up = false;                  // look for its first send time
};

struct Receipt {
  enum class Kind { stored, duplicate, corrected };
  Kind kind;
  std::optional<EventNumber> event;  // none for the duplicate of an event that is gone
};

// A receipt for each arrival, in order.
std::vector<Receipt> store_arrivals(Connection& db, const Consignment& consignment);

// Remembers a signed token. False if it has come before with other content.
bool claim_nonce(Connection& db, std::string_view source, std::string_view nonce,
                 std::string_view body_sha256, Time now);

}  // namespace ukebako::store
