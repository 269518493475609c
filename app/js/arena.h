// Small blocks side by side in one region, so that they cost little to make and one copy restores
// them all. It has room for an engine and a usual run. For one thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/units.h"

namespace ukebako::js {

class Arena {
 public:
  // Null if the block is not small, or there is no room. The word before it holds its usable size.
  void* allocate(std::size_t size) {
    if (size > kLargestSlot - kHeader) return nullptr;
    const std::size_t slot = (kHeader + size + kStep - 1) / kStep * kStep;
    void*& first_free = state_.free_lists.at(slot / kStep);
    if (first_free == nullptr && slot > kCapacity - state_.end) return nullptr;
    state_.used += slot;
    if (first_free != nullptr) return std::exchange(first_free, *static_cast<void**>(first_free));
    auto* header = reinterpret_cast<std::size_t*>(bytes_->data() + state_.end);
    state_.end += slot;
    *header = slot - kHeader;
    return header + 1;
  }

  void free(void* memory) {
    const std::size_t slot = kHeader + static_cast<std::size_t*>(memory)[-1];
    state_.used -= slot;
    *static_cast<void**>(memory) = std::exchange(state_.free_lists.at(slot / kStep), memory);
  }

  bool holds(const void* memory) const {
    constexpr std::less<const void*> kIsBefore;
    return !kIsBefore(memory, bytes_->data()) && kIsBefore(memory, bytes_->data() + kCapacity);
  }

  std::size_t used() const { return state_.used; }

  void take_snapshot() {
    snapshot_state_ = state_;
    snapshot_.assign(bytes_->data(), state_.end);
  }

  void restore_snapshot() {
    state_ = snapshot_state_;
    std::memcpy(bytes_->data(), snapshot_.data(), snapshot_.size());
  }

 private:
  static constexpr std::size_t kCapacity = 1 * kMiB;
  static constexpr std::size_t kLargestSlot = 512;
  static constexpr std::size_t kHeader = sizeof(std::size_t);
  static constexpr std::size_t kStep = alignof(std::max_align_t);

  struct State {
    std::size_t end = kStep - kHeader;  // so that what follows each header is aligned
    std::size_t used = 0;
    std::array<void*, kLargestSlot / kStep + 1> free_lists{};  // by the size of the slot
  };

  using Bytes = std::array<char, kCapacity>;
  const std::unique_ptr<Bytes> bytes_ = std::make_unique_for_overwrite<Bytes>();
  State state_;
  State snapshot_state_;
  std::string snapshot_;
};

}  // namespace ukebako::js
