// The replies to the latest requests that must not take effect twice, in bounded memory. Safe from
// any thread.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/mutex.h"
#include "base/units.h"

namespace ukebako::admin {

class RecentReplies {
 public:
  std::optional<std::string> find(std::string_view request) {
    const MutexLock lock(mutex_);
    const auto found = std::find_if(replies_.begin(), replies_.end(),
                                    [&](const auto& kept) { return kept.first == request; });
    return found == replies_.end() ? std::nullopt : std::optional(found->second);
  }

  void keep(std::string request, std::string reply) {
    const MutexLock lock(mutex_);
    bytes_ += reply.size();
    replies_.emplace_back(std::move(request), std::move(reply));
    while (replies_.size() > kMostReplies || (replies_.size() > 1 && bytes_ > kMostBytes)) {
      bytes_ -= replies_.front().second.size();
      replies_.pop_front();
    }
  }

 private:
  static constexpr std::size_t kMostReplies = 1000;
  static constexpr std::size_t kMostBytes = 8 * kMiB;

  Mutex mutex_;
  std::deque<std::pair<std::string, std::string>> replies_ ABSL_GUARDED_BY(mutex_);  // oldest first
  std::size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace ukebako::admin
