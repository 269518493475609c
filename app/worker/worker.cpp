#include "worker/worker.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

#include "base/log.h"
#include "base/loop.h"
#include "base/message.h"
#include "store/bulk_jobs.h"
#include "store/deliveries.h"
#include "store/destination_state.h"
#include "store/waits.h"
#include "worker/actions.h"
#include "worker/bulk.h"
#include "worker/eraser.h"
#include "worker/replies.h"
#include "worker/router.h"
#include "worker/scheduler.h"
#include "worker/script_calls.h"
#include "worker/silence_monitor.h"
#include "worker/try_now.h"

namespace ukebako::worker {
namespace {

constexpr Duration kDelayBetweenBatches = 2ms;
constexpr Duration kPollWhileRenameWaits = 20ms;
constexpr Duration kPollWhileErasureWaits = 200ms;
constexpr Duration kUntilWoken = 24h;
constexpr Duration kCancelTimeout = 10s;

// Lets events gather under load, so that routing them costs few commits. Where no delivery can be
// waiting for that, they gather for longer.
Duration batching_delay(const config::Config& config) {
  const auto takes_only_notices = [](const auto& entry) {
    return entry.second.from.size() == 1 && entry.second.from.front() == kNoticeSource;
  };
  const auto& destinations = config.destinations;
  return std::all_of(destinations.begin(), destinations.end(), takes_only_notices) ? 15ms : 2ms;
}

DestinationStatus describe(const CircuitBreaker& breaker, Time now) {
  const bool is_kept_back = !breaker.is_active() || breaker.not_before > now;
  if (!is_kept_back && !breaker.probe_at) return {.failing_since = breaker.failing_since};
  return {breaker.state(), breaker.reason, breaker.failing_since,
          is_kept_back ? breaker.not_before : breaker.probe_at};
}

}  // namespace

struct Worker::Parts {
  Parts(config::LiveConfig& live, store::Store& store, Workbooks& workbooks, const Clock& clock,
        destinations::Factory factory, Worker& owner)
      : context{live, store, clock, std::bind_front(&Worker::notify, &owner),
                std::bind_front(&Worker::wake, &owner)},
        dispatcher(context, std::move(factory)),
        eraser(context, dispatcher, workbooks) {}

  void recover_once() {
    if (is_recovered) return;
    context.notices.recover();
    dispatcher.recover();
    is_recovered = true;
  }

  // A start on a full disk must not fail, so the router keeps trying to recover.
  void start_deliveries() {
    if (is_delivering) return;
    recover_once();
    dispatcher.start();
    is_delivering = true;
  }

  Duration route() {
    if (!is_running) return kTick;
    start_deliveries();
    const RouterRound round = route_pending(context, dispatcher);
    if (round.has_more) return 0ms;
    if (round.events > 1) std::this_thread::sleep_for(batching_delay(*context.live.get()));
    return kTick;
  }

  // Tells whether there was work, which may have left events to route.
  bool do_housekeeping() {
    dispatcher.tick();
    context.queue_clock.follow(context.store);
    if (!has_limited_retries) store::limit_retries(context.store, context.queue_clock.now());
    has_limited_retries = true;
    const bool stored_notices = context.notices.flush();
    silence.run_once();
    const bool has_renamed = dispatcher.continue_renames();
    // A job may name a destination whose deliveries have not all come under that name yet.
    const bool has_acted = !dispatcher.is_renaming(store::NameKind::destination) && bulk.run_once();
    const bool has_fired = scheduler.run_once();
    return stored_notices || has_renamed || has_acted || has_fired;
  }

  Duration tick() {
    if (!is_running) return kTick;
    if (!do_housekeeping()) {
      return scheduler.time_to_next(dispatcher.is_renaming() ? kPollWhileRenameWaits : kTick);
    }
    router->wake();
    return kDelayBetweenBatches;
  }

  // On a thread of its own, since it waits for books and for readers.
  Duration erase() {
    if (!is_running) return kTick;
    const Eraser::Step step = eraser.run_once();
    if (step == Eraser::Step::idle) return kUntilWoken;
    return step == Eraser::Step::worked ? kDelayBetweenBatches : kPollWhileErasureWaits;
  }

  // Changes a destination's circuit breaker, and returns its status.
  Result<DestinationStatus, ActionError> change_breaker(const std::string& name,
                                                        FunctionRef<void(CircuitBreaker&)> change,
                                                        const AlsoWrite& also) {
    const Dispatcher::ConfigLock in_force = dispatcher.lock_configuration();
    if (auto error = check_destination(context, name)) return *std::move(error);
    const Result<> written = context.store.write([&](store::Connection& db) {
      store::DestinationRecord record = store::load_destination(db, name);
      change(record.breaker);
      store::save_destination(db, name, record);
      if (also) also(db);
    });
    if (!written) return ActionError{ActionError::Kind::unavailable, written.error().message};
    dispatcher.wake(name);
    return status(name);
  }

  DestinationStatus status(const std::string& name) {
    const auto config = context.live.get();
    const config::Destination* settings = config->destination(name);
    if (settings == nullptr) {
      return {DestinationState::held,
              Message("destination.removed",
                      "It is not in the configuration. Its deliveries wait until it returns, or "
                      "until another destination names it in renamed_from.")};
    }
    const auto record = context.store.read(
        [&](store::Connection& db) { return store::load_destination(db, name); });
    if (settings->error && !record.breaker.awaits_operator()) {
      return {DestinationState::held,
              Message("destination.unusable", "A file or secret of it cannot be used: {cause}",
                      *settings->error)};
    }
    return describe(record.breaker, context.queue_clock.now());
  }

  void await_cancelled_attempts(EventNumber event) {
    const auto is_ending = [](const Delivery& delivery) {
      return delivery.status == DeliveryStatus::processing && delivery.end_reason;
    };
    context.waiters.wait(event, kCancelTimeout, [&] {
      const auto deliveries = context.store.read(
          [&](store::Connection& db) { return store::deliveries_of_event(db, event); });
      return std::none_of(deliveries.begin(), deliveries.end(), is_ending);
    });
  }

  Context context;
  Dispatcher dispatcher;
  Eraser eraser;
  Replies replies{context, dispatcher};
  BulkJobs bulk{context, dispatcher};
  SilenceMonitor silence{context};
  Scheduler scheduler{context, dispatcher};

  bool has_limited_retries = false;  // belongs to whichever thread does the housekeeping
  bool is_recovered = false;         // these two belong to whichever thread routes
  bool is_delivering = false;
  std::atomic<bool> is_running = false;  // while it is, the loops exist
  std::optional<Loop> router;
  std::optional<Loop> ticker;
  std::optional<Loop> erasures;
};

Worker::Worker(config::LiveConfig& live, store::Store& store, Workbooks& workbooks,
               const Clock& clock, destinations::Factory factory)
    : parts_(std::make_unique<Parts>(live, store, workbooks, clock, std::move(factory), *this)) {}

Worker::~Worker() {
  try {
    stop(0ms);
    parts_->erasures.reset();
    parts_->ticker.reset();
    parts_->router.reset();
    parts_->dispatcher.stop(0ms);  // in case the router's last round started them
  } catch (const std::exception& error) {
    log::write(log::Level::error, error.what());
  }
}

void Worker::start() {
  try {
    parts_->recover_once();
  } catch (const std::exception& error) {
    log::error("Deliveries cannot start yet: {}", error.what());
  }
  parts_->router.emplace("router", [this] { return parts_->route(); });
  parts_->ticker.emplace("worker", [this] { return parts_->tick(); });
  parts_->erasures.emplace("eraser", [this] { return parts_->erase(); });
  parts_->is_running = true;
  parts_->erasures->wake();
  parts_->router->wake();
  parts_->ticker->wake();
}

void Worker::stop(Duration grace) {
  const bool was_running = parts_->is_running.exchange(false);
  parts_->context.waiters.close();
  parts_->eraser.stop();
  parts_->dispatcher.stop(grace);
  if (was_running) parts_->context.notices.flush_queue();
}

bool Worker::run_once() {
  parts_->recover_once();
  bool did_work = parts_->do_housekeeping();
  did_work |= route_pending(parts_->context, parts_->dispatcher).events > 0;
  did_work |= parts_->dispatcher.run_once();
  did_work |= parts_->eraser.run_once() == Eraser::Step::worked;
  return parts_->context.notices.flush() || did_work;
}

void Worker::drain() {
  while (run_once()) {
  }
}

void Worker::wake() {
  if (parts_->is_running) parts_->router->wake();
}

void Worker::reconfigure() {
  try {
    parts_->dispatcher.lock_configuration();
    if (parts_->is_running) parts_->ticker->wake();
  } catch (const std::exception& error) {
    log::error("Deliveries wait until the new configuration can be stored: {}", error.what());
  }
}

void Worker::notify(const Notice& notice) noexcept {
  try {
    parts_->context.notices.queue(notice);
    if (parts_->is_running) parts_->ticker->wake();
  } catch (const std::exception& error) {
    log::write(log::Level::error, error.what());
  }
}

void Worker::raise_notice(store::Connection& db, const Notice& notice) const {
  parts_->context.notices.raise(db, notice);
}

ReplyResult Worker::await_reply(const config::Source& source, EventNumber event) {
  return parts_->replies.await(source, event);
}

ReplyResult Worker::get(const config::Source& source, const Request& request) {
  return parts_->replies.get(source, request);
}

Result<ActionReport, ActionError> Worker::act(const Action& action, EventNumber event,
                                              const AlsoWrite& also) {
  if (auto error = check_action(parts_->context, action)) return *std::move(error);
  const auto record = [&](store::Connection& db, std::span<const ActionResult> done) {
    if (also && done.front()) also(db);
  };
  const auto results = run_action(parts_->context, parts_->dispatcher, action, {&event, 1}, record);
  if (!results) return ActionError{ActionError::Kind::unavailable, results.error().message};
  const ActionResult& result = results->front();
  if (!result) return ActionError(result.error());
  log::info("The operator asked for a {} of event {}.", name_of(action.kind), event);
  wake();
  if (action.kind == ActionKind::cancel && parts_->is_running) {
    parts_->await_cancelled_attempts(event);
  }
  return *result;
}

Result<BulkJob, ActionError> Worker::select_bulk(const BulkRequest& request, EventNumber up_to,
                                                 const EventPages& pages) {
  return parts_->bulk.select(request, up_to, pages);
}

Result<BulkJob, ActionError> Worker::start_bulk(const BulkRequest& request,
                                                std::string_view selection) {
  auto job = parts_->bulk.start(request, selection);
  const bool is_erasure = request.action.kind == ActionKind::erase;
  if (parts_->is_running) (is_erasure ? parts_->erasures : parts_->ticker)->wake();
  return job;
}

std::vector<BulkJob> Worker::running_bulk_jobs() const {
  std::vector<BulkJob> jobs = parts_->context.store.read(store::running_bulk_jobs);
  std::reverse(jobs.begin(), jobs.end());
  return jobs;
}

Result<BulkJob, ActionError> Worker::bulk_job(std::int64_t id) const {
  return parts_->bulk.find(id);
}

Result<BulkJob, ActionError> Worker::stop_bulk(std::int64_t id, const AlsoWrite& also) {
  return parts_->bulk.stop(id, also);
}

Result<DestinationStatus, ActionError> Worker::pause(const std::string& destination,
                                                     const AlsoWrite& also) {
  auto result = parts_->change_breaker(
      destination, [](CircuitBreaker& breaker) { breaker = paused(breaker); }, also);
  if (result) log::info("The destination {} is paused.", destination);
  return result;
}

Result<DestinationStatus, ActionError> Worker::resume(const std::string& destination,
                                                      const AlsoWrite& also) {
  if (const std::optional<Time> since = parts_->status(destination).failing_since) {
    try {
      store::make_retries_ready(parts_->context.store, destination, *since);
    } catch (const std::exception& error) {
      return ActionError{ActionError::Kind::unavailable, error.what()};
    }
  }
  auto result = parts_->change_breaker(
      destination, [](CircuitBreaker& breaker) { breaker = {}; }, also);
  if (result) log::info("The destination {} is resumed.", destination);
  return result;
}

Result<Message, ActionError> Worker::try_now(const std::string& destination,
                                             const AlsoWrite& also) {
  auto result = try_destination_now(parts_->context, destination, also);
  if (result) parts_->dispatcher.wake(destination);
  return result;
}

Result<EventNumber, ActionError> Worker::run_function(const std::string& destination,
                                                      const std::string& function,
                                                      const AlsoWrite& also) {
  Context& context = parts_->context;
  const Dispatcher::ConfigLock in_force = parts_->dispatcher.lock_configuration();
  const auto written = context.store.write([&](store::Connection& db) {
    auto event = store_manual_run(db, *in_force.config, destination, function, context.clock.now());
    if (event && also) also(db);
    return event;
  });
  if (!written) return ActionError{ActionError::Kind::unavailable, written.error().message};
  parts_->dispatcher.wake(destination);
  return *written;
}

DestinationStatus Worker::status(const std::string& destination) const {
  return parts_->status(destination);
}

std::optional<std::string> Worker::output(const std::string& destination, EventNumber event) const {
  const DestinationQueue* queue = parts_->dispatcher.find(destination);
  return queue != nullptr ? queue->output(event) : std::nullopt;
}

}  // namespace ukebako::worker
