// Everything that happens to an event once it is stored: routing, attempts, the operator's actions,
// notices and triggers. The database is the queue, so nothing here needs to survive a crash.
// Safe from any thread, but not from inside a write job.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "config/config.h"
#include "destinations/destination.h"
#include "model/notice.h"
#include "store/store.h"
#include "worker/reports.h"

namespace ukebako::worker {

class Worker {
 public:
  Worker(config::LiveConfig& live, store::Store& store, Workbooks& workbooks, const Clock& clock,
         destinations::Factory factory);
  ~Worker();  // stops, with no grace

  // Closes the attempts that the last run left open, then starts the threads.
  void start();

  // Starts no more attempts, ends every wait for a reply, and gives running attempts `grace`
  // before it interrupts them.
  void stop(Duration grace);

  // In place of start(): does one round of whatever is due on the calling thread, and tells whether
  // there was anything. drain() repeats that until there is not.
  bool run_once();
  void drain();

  // Events were stored. Cheap enough for every request.
  void wake();

  // The live configuration has changed. Running attempts finish under the old one.
  void reconfigure();

  // Never waits for the disk. A notice that cannot be stored yet is kept until it can.
  void notify(const Notice& notice) noexcept;

  // A store::RaiseNotice, and so the one member for use inside a write job.
  void raise_notice(store::Connection& db, const Notice& notice) const;

  // Replies ---------------------------------------------------------------------------------------

  // Waits up to the source's `reply_timeout` for its `reply_from` destination to deal with the
  // event, which may be one that was stored long ago. Call wake() first.
  ReplyResult await_reply(const config::Source& source, EventNumber event);

  // Lets that destination answer a GET, and commits what it changed. `none`: its kind cannot.
  ReplyResult get(const config::Source& source, const Request& request);

  // Actions ---------------------------------------------------------------------------------------

  Result<ActionReport, ActionError> act(const Action& action, EventNumber event,
                                        const AlsoWrite& also = {});

  // Reads all the pages on the calling thread, and stores the events that the action applies to.
  // Nothing happens to them until start_bulk() is given the job's `selection`.
  Result<BulkJob, ActionError> select_bulk(const BulkRequest& request, EventNumber up_to,
                                           const EventPages& pages);

  // Starts the job in the background. If it has been started before, this only returns it.
  Result<BulkJob, ActionError> start_bulk(const BulkRequest& request, std::string_view selection);

  std::vector<BulkJob> running_bulk_jobs() const;  // newest first
  Result<BulkJob, ActionError> bulk_job(std::int64_t id) const;
  Result<BulkJob, ActionError> stop_bulk(std::int64_t id, const AlsoWrite& also = {});

  // Destinations ----------------------------------------------------------------------------------

  // Pausing lets running attempts finish. Resuming also ends a hold and enables again.
  Result<DestinationStatus, ActionError> pause(const std::string& destination,
                                               const AlsoWrite& also = {});
  Result<DestinationStatus, ActionError> resume(const std::string& destination,
                                                const AlsoWrite& also = {});

  // Ends the waits of its retries, and of its next probe. Returns what will happen.
  Result<Message, ActionError> try_now(const std::string& destination, const AlsoWrite& also = {});

  // Stores an event that calls a function of a script, and does not wait for it.
  Result<EventNumber, ActionError> run_function(const std::string& destination,
                                                const std::string& function,
                                                const AlsoWrite& also = {});

  // A name that has left the configuration is `held`, with that reason.
  DestinationStatus status(const std::string& destination) const;

  // The end of what a running attempt has printed so far, as bytes. It is longer than an excerpt
  // if there was more than that.
  std::optional<std::string> output(const std::string& destination, EventNumber event) const;

 private:
  struct Parts;
  const std::unique_ptr<Parts> parts_;
};

}  // namespace ukebako::worker
