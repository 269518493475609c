// What `doctor` finds out about the machine. It changes nothing, and runs as the service's user.
// For the main thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "upkeep/concerns.h"

namespace ukebako::cli {

struct Checkup {
  std::string area;
  std::string all_clear;                  // what to say if there is no concern
  std::vector<upkeep::Concern> concerns;  // the acute ones are problems, the others warnings
};

Checkup check_permissions(const config::Config& config);
Checkup check_ports(const config::Config& config);
Checkup check_clock(std::optional<Time> last_received_at);
Checkup check_disk(const config::Config& config);

}  // namespace ukebako::cli
