// Bounds the memory that request bodies take at once, since each must be whole before its
// signature can be checked. The budget is safe from any thread; a share belongs to one.
//
// Bytes are counted as they arrive, so announcing a large body reserves nothing. When the budget is
// spent, one large body may go on past it while the others wait. That one finishes and frees its
// share, so bodies that are half read never block each other. If it is slow while another waits,
// it has to give way.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

#include "base/clock.h"
#include "base/units.h"

namespace ukebako::net {

class BodyBudget {
 public:
  static constexpr std::size_t kFreeBytes = 16 * kKiB;   // of each body; threads bound their sum
  static constexpr std::size_t kSmallBody = 256 * kKiB;  // these have half the budget again

  // What the body that is past the budget must gain in half the patience, to keep its place.
  static constexpr std::size_t kStride = 4 * kMiB;

  BodyBudget(std::size_t bytes, Duration patience) : bytes_(bytes), patience_(patience) {}

  class Share {
   public:
    // `give_way` asks the owner to end the share soon. It is called on the thread of one that
    // waits, perhaps more than once, and must not block.
    Share(
        BodyBudget& budget, std::size_t expected, std::function<void()> give_way = [] {})
        : budget_(budget), expected_(expected), give_way_(std::move(give_way)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    // Waits for room, within the budget's patience.
    bool grow(std::size_t bytes);

   private:
    // These two need the budget's mutex.
    bool take_room();
    void begin_stride();

    BodyBudget& budget_;
    std::size_t expected_;
    std::function<void()> give_way_;
    std::size_t size_ = 0;
    std::size_t counted_ = 0;
    std::size_t stride_end_ = 0;
    bool is_overdrawing_ = false;
  };

 private:
  const std::size_t bytes_;
  const Duration patience_;
  std::condition_variable freed_;
  std::mutex mutex_;  // guards all below
  std::size_t used_ = 0;
  Share* overdrawer_ = nullptr;
  SteadyTime stride_due_;
};

}  // namespace ukebako::net
