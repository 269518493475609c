// Events in the order of their arrival, read through the admin API with a viewer's rights.
// For one thread at a time. A call that throws an AdminException changes nothing, so it can be
// made again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/admin_client.h"
#include "model/event.h"
#include "providers/profile.h"

namespace ukebako::cli {

struct MirroredEvent {
  EventNumber number = 0;
  std::string source;
  std::string type;
  Time received_at;
  std::optional<providers::Profile> profile;  // with no secrets; none if there is no provider
  Request request;                            // unsigned
};

MirroredEvent fetch_event(const AdminClient& server, EventNumber number);

class EventFeed {
 public:
  EventFeed(const AdminClient& server, std::string query);

  // The newest `count` that match now, oldest first.
  std::vector<EventNumber> begin(std::size_t count);

  // Or all that match after this one, oldest first. Throws ExitException if it is yet to come.
  std::vector<EventNumber> begin_after(EventNumber number);

  // Those that match and have arrived since the last call, oldest first.
  std::vector<EventNumber> next();

 private:
  EventNumber newest() const;
  std::vector<EventNumber> find(EventNumber above, EventNumber up_to, std::size_t limit) const;

  const AdminClient& server_;
  std::string query_;
  EventNumber seen_ = 0;
};

}  // namespace ukebako::cli
