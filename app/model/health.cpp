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
  if (health.state == DestinationState::active && health.not_before > now) {
    return {
        .reason = health.reason, .held_since = health.held_since, .not_before = health.not_before};
  }
  const Duration wait = requested_wait(outcome);
  if (wait == 0ms) return {};
  return {.reason = "It asked for a pause between messages.", .not_before = now + wait};
}

Health disabled(Health health, std::string reason) {
  health.state = DestinationState::disabled;
  health.reason = std::move(reason);
  health.not_before.reset();
  health.probe_at.reset();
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

// A hold for want of a connection says nothing about what happens once there is one. Were it kept,
// a bad event at the head of a queue would never use up its retries.
Health while_held(Health health, const Outcome& outcome, Time now) {
  health = kept_back(health, outcome, now);
  const bool was_reached = outcome.symptom == Symptom::down || outcome.symptom == Symptom::erring;
  if (health.state != DestinationState::held || health.strikes > 0 || !was_reached) return health;
  return {.reason = health.reason,
          .failing_since = health.failing_since,
          .not_before = health.not_before,
          .probe_at = health.not_before};
}

Health held(Health health, const Outcome& outcome, Time now) {
  health.state = DestinationState::held;
  health.probe_at.reset();
  if (outcome.symptom == Symptom::unreachable) health.strikes = 0;
  return kept_back(health, outcome, now);
}

// With no strike, others have succeeded since the event first failed, so it is the one to blame.
bool seems_down(const Health& health, Symptom symptom, Time now) {
  return symptom == Symptom::down && health.strikes > 0 &&
         now - health.failing_since.value() >= kSeemsDownAfter;
}

Time next_probe(const Health& health, const Outcome& outcome, Time now) {
  return now + std::max(requested_wait(outcome), probe_wait(now - health.failing_since.value()));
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
  if (health.probe_at) health.probe_at = next_probe(health, outcome, now);
  if (health.state == DestinationState::active && symptom == Symptom::none) return health;

  health.failing_since = health.failing_since.value_or(now);
  if (symptom == Symptom::gone) {
    return disabled(health, "It asked us to stop. " + outcome.summary);
  }
  if (health.state == DestinationState::held) return while_held(health, outcome, now);
  if (symptom == Symptom::throttled) return kept_back(health, outcome, now);

  health.held_since.reset();
  if (is_first_try || symptom == Symptom::unreachable) {
    if (++health.strikes >= strikes_to_hold(symptom)) return held(health, outcome, now);
  }
  if (health.probe_at || seems_down(health, symptom, now)) {
    health.probe_at = next_probe(health, outcome, now);
    health.reason = "It keeps failing. " + outcome.summary;
  }
  if (symptom == Symptom::down && requested_wait(outcome) > 0ms) {
    health.reason = "It asked us to wait. " + outcome.summary;
    health.not_before = now + requested_wait(outcome);
  }
  return health;
}

}  // namespace ukebako
