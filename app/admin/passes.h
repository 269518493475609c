// Random secrets that stand for a token for a while: sessions, and the codes of sign-in links.
// They live in memory, so that signing in works while the disk is full. Safe from any thread.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace ukebako::admin {

class Passes {
 public:
  explicit Passes(Duration lifetime) : lifetime_(lifetime) {}

  // Each token has a limited number of passes, and a new one beyond that ends its oldest.
  std::string issue(const std::string& token, SteadyTime now);

  // The token that a pass stands for. take() also ends the pass.
  std::optional<std::string> find(std::string_view pass, SteadyTime now);
  std::optional<std::string> take(std::string_view pass, SteadyTime now);

 private:
  struct Entry {
    std::string digest;  // of the pass, so that the time of a comparison tells nothing
    std::string token;
    SteadyTime ends_at;
  };

  std::deque<Entry>::iterator locate(std::string_view pass, SteadyTime now);  // under mutex_

  const Duration lifetime_;
  std::mutex mutex_;
  std::deque<Entry> entries_;  // oldest first; guarded by mutex_
};

}  // namespace ukebako::admin
