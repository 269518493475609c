#include "worker/try_now.h"

#include <exception>
#include <utility>
#include <vector>

#include "store/deliveries.h"
#include "store/destination_state.h"
#include "store/failures.h"
#include "store/waits.h"
#include "worker/actions.h"

namespace ukebako::worker {
namespace {

std::optional<Message> why_nothing_is_tried(store::Connection& db, const config::Config& config,
                                            const std::string& name) {
  const config::Destination* settings = config.destination(name);
  if (settings == nullptr || settings->error) {
    return Message("try_now.unusable",
                   "{name} is not tried, since it is not configured or cannot be used.", name);
  }
  if (!store::load_destination(db, name).breaker.awaits_operator()) return std::nullopt;
  return Message("try_now.paused", "{name} is not tried until you resume it.", name);
}

// Ends a Retry-After or the wait for a probe, and says what follows.
Message end_destination_wait(store::Connection& db, const std::string& name, Time now) {
  store::DestinationRecord record = store::load_destination(db, name);
  if (record.breaker.not_before > now) {
    record.breaker.not_before = now;
    store::save_destination(db, name, record);
  }
  if (!record.breaker.is_held()) return Message("try_now.tried", "{name} is tried now.", name);
  return Message("try_now.probed",
                 "{name} is held, so one delivery probes it now. The others follow if that works.",
                 name);
}

}  // namespace

ActionReport try_deliveries_now(store::Connection& db, const config::Config& config,
                                std::span<const Delivery> deliveries, Time now) {
  std::vector<Message> sentences;
  std::size_t tried = 0;
  for (const Delivery& delivery : deliveries) {
    if (!delivery.due_at) continue;
    if (auto refusal = why_nothing_is_tried(db, config, delivery.destination)) {
      sentences.push_back(*std::move(refusal));
      continue;
    }
    store::make_ready(db, delivery.id);
    sentences.push_back(end_destination_wait(db, delivery.destination, now));
    ++tried;
  }
  if (tried == sentences.size()) return {Message::sentences(sentences)};
  return {Message::sentences(sentences), tried == 0 ? SkipReason::paused : SkipReason::partly};
}

Result<Message, ActionError> try_destination_now(Context& context, const std::string& name,
                                                 const AlsoWrite& also) {
  if (auto refusal = check_destination(context, name)) return *std::move(refusal);
  const Time now = context.queue_clock.now();
  const auto refusal = context.store.read([&](store::Connection& db) -> std::optional<Message> {
    if (auto reason = why_nothing_is_tried(db, *context.live.get(), name)) return reason;
    const bool is_kept_back = store::load_destination(db, name).breaker.not_before > now;
    if (store::next_retry_at(db, name) || (is_kept_back && store::next_delivery(db, name))) {
      return std::nullopt;
    }
    return Message("try_now.nothing_waits", "No retry waits for {name}.", name);
  });
  if (refusal) return ActionError{ActionError::Kind::not_applicable, *refusal};
  try {
    store::make_retries_ready(context.store, name, Time());
    return context.store.write_or_throw([&](store::Connection& db) {
      if (also) also(db);
      return end_destination_wait(db, name, now);
    });
  } catch (const std::exception& error) {
    return ActionError{ActionError::Kind::unavailable, error.what()};
  }
}

}  // namespace ukebako::worker
