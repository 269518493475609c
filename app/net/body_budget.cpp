#include "net/body_budget.h"

#include <algorithm>
#include <chrono>

namespace ukebako::net {

BodyBudget::Share::~Share() {
  if (counted_ == 0 && !is_overdrawing_) return;
  const std::lock_guard lock(budget_.mutex_);
  budget_.used_ -= counted_;
  if (is_overdrawing_) budget_.overdrawer_ = nullptr;
  budget_.freed_.notify_all();
}

bool BodyBudget::Share::grow(std::size_t bytes) {
  size_ += bytes;
  if (size_ <= kFreeBytes || (is_overdrawing_ && size_ < stride_end_)) return true;
  std::unique_lock lock(budget_.mutex_);
  if (is_overdrawing_) {
    begin_stride();
    return true;
  }
  if (take_room()) return true;

  const SteadyTime deadline = std::chrono::steady_clock::now() + budget_.patience_;
  do {
    const SteadyTime now = std::chrono::steady_clock::now();
    const bool is_overdue = now >= budget_.stride_due_;
    if (is_overdue) budget_.overdrawer_->give_way_();
    if (now >= deadline) return false;
    budget_.freed_.wait_until(lock,
                              is_overdue ? deadline : std::min(deadline, budget_.stride_due_));
  } while (!take_room());
  return true;
}

bool BodyBudget::Share::take_room() {
  const std::size_t wanted = size_ - kFreeBytes - counted_;
  const bool is_small = std::max(size_, expected_) <= kSmallBody;
  if (budget_.used_ + wanted <= budget_.bytes_ + (is_small ? budget_.bytes_ / 2 : 0)) {
    budget_.used_ += wanted;
    counted_ += wanted;
    return true;
  }
  if (budget_.overdrawer_ != nullptr) return false;
  budget_.overdrawer_ = this;
  is_overdrawing_ = true;
  begin_stride();
  return true;
}

void BodyBudget::Share::begin_stride() {
  stride_end_ = size_ + kStride;
  budget_.stride_due_ = std::chrono::steady_clock::now() + budget_.patience_ / 2;
}

}  // namespace ukebako::net
