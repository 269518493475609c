#include "net/body_budget.h"

#include <algorithm>
#include <utility>

namespace ukebako::net {

BodyBudget::Share::~Share() {
  if (counted_ == 0 && !is_overdrawing_) return;
  const std::lock_guard lock(budget_.mutex_);
  budget_.used_ -= counted_;
  if (is_overdrawing_) budget_.is_overdrawn_ = false;
  budget_.freed_.notify_all();
}

bool BodyBudget::Share::grow(std::size_t bytes) {
  size_ += bytes;
  if (size_ <= kFreeBytes || is_overdrawing_) return true;
  const std::size_t wanted = size_ - kFreeBytes - counted_;
  const bool is_small = std::max(size_, expected_) <= kSmallBody;
  const std::size_t ceiling = budget_.bytes_ + (is_small ? budget_.bytes_ / 2 : 0);

  std::unique_lock lock(budget_.mutex_);
  return budget_.freed_.wait_for(lock, budget_.patience_, [&] {
    if (budget_.used_ + wanted <= ceiling) {
      budget_.used_ += wanted;
      counted_ += wanted;
      return true;
    }
    is_overdrawing_ = !std::exchange(budget_.is_overdrawn_, true);
    return is_overdrawing_;
  });
}

}  // namespace ukebako::net
