// Carries out the bulk jobs that erase. It deletes their events, then the rows that those added,
// and then wipes the files. Each stage is safe to repeat, so after a restart a job goes on. For one
// thread at a time, but for stop().
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "model/bulk.h"
#include "sheets/workbook.h"
#include "store/wiper.h"
#include "worker/context.h"
#include "worker/dispatcher.h"

namespace ukebako::worker {

class Eraser {
 public:
  enum class Step { idle, worked, waiting };

  Eraser(Context& context, Dispatcher& dispatcher, Workbooks& workbooks)
      : context_(context), dispatcher_(dispatcher), workbooks_(workbooks) {}

  // It may wait for a script that holds a book. It throws on an error, and may be called again.
  Step run_once();

  void stop() { stop_.request_stop(); }

 private:
  Step remove_events(const BulkJob& job, const std::vector<EventNumber>& events);
  Step remove_rows(BulkJob job);
  bool remove_rows_of_book(std::int64_t job, const std::string& book,
                           const std::vector<EventNumber>& events);
  Step wipe(const std::vector<BulkJob>& jobs);
  void save(const std::vector<BulkJob>& jobs, BulkState state, const Message& message);

  Context& context_;
  Dispatcher& dispatcher_;
  Workbooks& workbooks_;
  std::stop_source stop_;

  std::set<std::int64_t> awaiting_wipe_;  // one wipe serves all of these jobs
  std::optional<store::Wiper> wiper_;
  SteadyTime wiped_at_;  // the last step that was not blocked
};

}  // namespace ukebako::worker
