// Bounds the memory that request bodies take at once, since each must be whole before its
// signature can be checked. The budget is safe from any thread; a share belongs to one.
//
// Bytes are counted as they arrive, so announcing a large body reserves nothing. When the budget is
// spent, one large body may go on past it while the others wait. That one finishes and frees its
// share, so bodies that are half read never block each other.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/units.h"

namespace ukebako::net {

class BodyBudget {
 public:
  static constexpr std::size_t kFreeBytes = 16 * kKiB;   // of each body; threads bound their sum
  static constexpr std::size_t kSmallBody = 256 * kKiB;  // these have half the budget again

  BodyBudget(std::size_t bytes, Duration patience) : bytes_(bytes), patience_(patience) {}

  class Share {
   public:
    Share(BodyBudget& budget, std::size_t expected) : budget_(budget), expected_(expected) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    // Waits for room, within the budget's patience.
    bool grow(std::size_t bytes);

   private:
    BodyBudget& budget_;
    std::size_t expected_;
    std::size_t size_ = 0;
    std::size_t counted_ = 0;
    bool is_overdrawing_ = false;
  };

 private:
  const std::size_t bytes_;
  const Duration patience_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t used_ = 0;       // guarded by mutex_
  bool is_overdrawn_ = false;  // guarded by mutex_
};

}  // namespace ukebako::net
