// Turns notices into events of the source `ukebako`. The first of its type and subject goes at
// once, and repeats go later as one summary. Safe from any thread.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/config.h"
#include "model/notice.h"
#include "store/store.h"

namespace ukebako::worker {

// The wait for a summary. It grows while the repeats go on, so lasting trouble makes few messages.
constexpr Duration kFirstSummaryWait = 5min;
constexpr Duration kLongestSummaryWait = 6h;

// After this long with no repeat the trouble is over, and the next notice is a first one again.
constexpr Duration kQuietTime = 30min;

class Notices {
 public:
  Notices(const config::Live& live, store::Store& store, const Clock& clock)
      : live_(live), store_(store), clock_(clock) {}

  // Touches only memory. True if the notice is a first one, and so is due.
  bool add(Notice notice);

  // Stores what is due, and tells whether it stored anything. What cannot be stored is kept.
  enum class Flush { due, all };
  bool flush(Flush which = Flush::due);

 private:
  struct Message {
    Notice notice;  // the latest of those that it stands for
    Time at;
    std::int64_t repeats = 0;  // 0 for a first notice
  };

  struct Group {
    std::optional<Message> first;  // until it is stored
    Message summary;
    Duration wait = kFirstSummaryWait;
    SteadyTime summary_due;
    SteadyTime quiet_at;
  };

  std::vector<Message> due_messages(Flush which);
  void forget(const std::vector<Message>& stored);
  bool store_messages(const std::vector<Message>& messages);

  const config::Live& live_;
  store::Store& store_;
  const Clock& clock_;

  std::mutex flushing_;
  std::mutex mutex_;
  std::map<std::pair<NoticeType, std::string>, Group> groups_;  // guarded by mutex_
};

}  // namespace ukebako::worker
