// Whether a destination gets deliveries, and how its attempts change that. Plain values and pure
// rules, not synchronised.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/names.h"

namespace ukebako {

enum class DestinationState {
  active,
  held,      // it is down: one delivery probes it now and then, and the others wait
  paused,    // by the operator
  disabled,  // it asked us to stop, or failed for days; only the operator resumes it
};
constexpr auto names_of(DestinationState /*tag*/) {
  return std::to_array<std::string_view>({"active", "held", "paused", "disabled"});
}

}  // namespace ukebako
