#include "model/health.h"

#include <fmt/core.h>

#include <algorithm>

namespace ukebako {
namespace {

// An error that the destination itself chose to send is weaker evidence than silence.
int strikes_to_hold(Symptom symptom) { return symptom == Symptom::erring ? 5 : 3; }

// It grows with the outage, so that a short one ends soon and a long one costs few attempts.
Duration probe_wait(Duration outage) {
  return std::clamp<Duration>(outage / 4, 1s, kLongestProbeWait);
}

Health after_success(const Health& health, const Outcome& outcome, Time now) {
  // An attempt that was already under way does not take back a request to wait.
  if (health.state == DestinationState::active && health.not_before > now) return health;
  const Duration wait = requested_wait(outcome);
  if (wait == 0ms) return {};
  return {.reason = "It asked for a pause between messages.", .not_before = now + wait};
}

Health disabled(Health health, std::string reason) {
  health.state = DestinationState::disabled;
  health.reason = std::move(reason);
  health.not_before.reset();
  return health;
}

// For a destination that is held, or that asks us to slow down.
Health kept_back(Health health, const Outcome& outcome, Time now) {
  health.held_since = health.held_since.value_or(now);
  const Duration outage = now - *health.held_since;
  if (outage >= kDisableAfter) {
    return disabled(health, fmt::format("It failed for {} without a break. {}",
                                        format_duration(outage), outcome.summary));
  }
  const bool is_held = health.state == DestinationState::held;
  const Duration asked = requested_wait(outcome);
  const Duration wait = is_held || asked == 0ms ? std::max(asked, probe_wait(outage)) : asked;
  health.not_before = std::max(health.not_before.value_or(now), now + wait);
  health.reason = (is_held ? "It keeps failing. " : "It asked us to slow down. ") + outcome.summary;
  return health;
}

}  // namespace

Duration requested_wait(const Outcome& outcome) {
  return std::clamp<Duration>(outcome.retry_after.value_or(0ms), 0ms, kLongestRetryAfter);
}

bool is_excused(const Health& before, const Outcome& outcome) {
  if (outcome.symptom == Symptom::gone) return true;
  if (outcome.verdict != Verdict::retry || outcome.symptom == Symptom::none) return false;
  if (!before.held_since) return false;
  return before.state != DestinationState::active || outcome.symptom == Symptom::throttled;
}

Health after_attempt(Health health, const Outcome& outcome, bool is_first_try, Time now) {
  if (health.awaits_operator() || outcome.verdict == Verdict::interrupted) return health;
  if (outcome.verdict == Verdict::ok) return after_success(health, outcome, now);
  const Symptom symptom = outcome.symptom;
  if (health.state == DestinationState::active && symptom == Symptom::none) return health;

  health.failing_since = health.failing_since.value_or(now);
  if (symptom == Symptom::gone) {
    return disabled(health, "It asked us to stop. " + outcome.summary);
  }
  if (health.state == DestinationState::held || symptom == Symptom::throttled) {
    return kept_back(health, outcome, now);
  }

  health.held_since.reset();
  if (is_first_try || symptom == Symptom::unreachable) {
    if (++health.strikes >= strikes_to_hold(symptom)) {
      health.state = DestinationState::held;
      return kept_back(health, outcome, now);
    }
  }
  if (symptom == Symptom::down && requested_wait(outcome) > 0ms) {
    health.reason = "It asked us to wait. " + outcome.summary;
    health.not_before = now + requested_wait(outcome);
  }
  return health;
}

}  // namespace ukebako
