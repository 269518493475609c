#include "worker/delivery_thread.h"

#include <chrono>
#include <exception>
#include <utility>

#include "base/log.h"
#include "base/message.h"
#include "base/utf8.h"
#include "store/payloads.h"
#include "store/staging.h"
#include "store/waits.h"
#include "worker/destination_queue.h"
#include "worker/router.h"
#include "worker/script_calls.h"

namespace ukebako::worker {

// The attempt at the end of one step is recorded at the start of the next, from `finished_`.
DeliveryThread::Step DeliveryThread::step() {
  // After an error the record goes alone, in case the claim was the cause.
  const bool may_claim = last_error_.empty() || !finished_;
  std::shared_ptr<ConfiguredDestination> configured;
  RecordedAttempt recorded;
  Claim claim;
  const auto record_and_claim = [&](store::Connection& db) {
    claim = {.next_check_in = 0ms};  // a job that runs again must not keep its first lease
    if (finished_) {
      recorded = record_attempt(db, context_, *finished_, retry_policy(configured_->settings()));
    }
    if (!may_claim || recorded.outage_began) return;  // the retries that waited go first
    configured = queue_.configured();
    claim =
        configured ? claim_next(db, context_, configured->settings(), queue_.limiter()) : Claim();
    // Before the commit, so that whoever sees the attempt in the database can interrupt it.
    set_running(claim.delivery);
  };
  Result<> written = stage_changes();
  if (written) written = context_.store.write(record_and_claim);
  if (!written) {
    set_running(std::nullopt);
    if (std::exchange(last_error_, written.error().message) != last_error_) {
      log::error("Deliveries are waiting for the database: {}", last_error_);
    }
    return Step::stuck;
  }
  last_error_.clear();

  const bool had_result = finished_.has_value();
  if (had_result) announce(context_, *finished_, recorded);
  if (recorded.outage_began) end_outage(*recorded.outage_began);
  finished_.reset();  // which lets go of its book
  configured_ = claim.delivery ? configured : nullptr;
  if (claim.next_check_in) queue_.wake(*claim.next_check_in);
  if (!claim.delivery) return had_result ? Step::recorded : Step::idle;

  finished_ = attempt(std::move(claim));
  return Step::attempted;
}

// So that recording the last result is a short job, however much it has changed.
Result<> DeliveryThread::stage_changes() {
  if (!finished_) return Done{};
  Outcome& outcome = finished_->outcome;
  if (outcome.verdict != Verdict::ok || !outcome.changes) return Done{};
  auto staged =
      store::stage_workbook_changes(context_.store, outcome.changes, finished_->delivery.event);
  if (!staged) return staged.error();
  outcome.changes = *std::move(staged);
  return Done{};
}

// If this cannot be stored, the retries still come in their own time.
void DeliveryThread::end_outage(Time began) try {
  store::make_retries_ready(context_.store, finished_.value().delivery.destination, began);
} catch (const std::exception& error) {
  log::error("Waiting retries could not be brought forward: {}", error.what());
}

FinishedAttempt DeliveryThread::attempt(Claim claim) {
  FinishedAttempt finished{.delivery = claim.delivery.value(), .early_by = claim.early_by};
  const SteadyTime started = context_.clock.steady();
  try {
    if (!claim.event) {
      claim.event = context_.store.read(
          [&](store::Connection& db) { return store::load_event(db, finished.delivery.event); });
    }
    Event& event = claim.event.value();
    event.source = current_name(configured_->config(), event.source);
    const config::Source* source = configured_->config().source(event.source);
    finished.keeps_reply = source != nullptr && source->reply_from == configured_->settings().name;
    finished.outcome = call_destination(finished.delivery, event, finished.keeps_reply);
  } catch (const std::exception& error) {
    finished.outcome = {.verdict = Verdict::retry,
                        .summary = Message("attempt.broke_off", "The attempt broke off."),
                        .private_summary = Message("attempt.broke_off_with",
                                                   "The attempt broke off: {cause}", error.what())};
  }
  finished.duration = std::chrono::round<Duration>(context_.clock.steady() - started);
  return finished;
}

Outcome DeliveryThread::call_destination(const Delivery& delivery, const Event& event,
                                         bool wants_reply) {
  // The destination may have become another kind since the event was made.
  if (event.source == kScriptSource &&
      !std::holds_alternative<config::ScriptKind>(configured_->settings().kind)) {
    return {Verdict::permanent, only_for_its_script()};
  }
  const std::stop_token stop = [this] {
    const MutexLock lock(mutex_);
    return running_.value().stop.get_token();
  }();
  return configured_->destination().attempt(
      {.event = event,
       .message_id = delivery.message_id,
       .number = delivery.attempts,
       .wants_reply = wants_reply,
       .stop = stop,
       .on_output = [this](std::string_view piece) { keep_output(piece); }});
}

void DeliveryThread::set_running(const std::optional<Delivery>& delivery) {
  const MutexLock lock(mutex_);
  running_.reset();
  if (delivery) running_ = Running{*delivery};
}

void DeliveryThread::keep_output(std::string_view piece) {
  const MutexLock lock(mutex_);
  std::string& output = running_.value().output;
  output += piece;
  if (output.size() > 4 * kMaxExcerpt) output = std::string(utf8_tail(output, 2 * kMaxExcerpt));
}

void DeliveryThread::interrupt(const Delivery* only) {
  std::stop_source stop(std::nostopstate);
  {
    const MutexLock lock(mutex_);
    if (!running_) return;
    const Delivery& delivery = running_->delivery;
    if (only != nullptr && (only->id != delivery.id || only->attempts != delivery.attempts)) return;
    stop = running_->stop;
  }
  stop.request_stop();
}

std::optional<std::string> DeliveryThread::output(EventNumber event) const {
  const MutexLock lock(mutex_);
  if (!running_ || running_->delivery.event != event) return std::nullopt;
  return running_->output;
}

}  // namespace ukebako::worker
