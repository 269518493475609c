// The memory of one engine. It counts every block, and can return to a snapshot byte for byte, so a
// run leaves nothing behind, wherever it is cut short. For one thread.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/units.h"
#include "js/arena.h"

namespace ukebako::js {

// Up to this much freed memory is kept for the next run. More goes back to the system.
constexpr std::size_t kKeptMemory = 8 * kMiB;

class Heap {
 public:
  explicit Heap(std::size_t limit) : limit_(limit) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // Like realloc, where a size of zero frees.
  void* reallocate(void* memory, std::size_t size);
  static std::size_t usable_size(const void* memory);

  std::size_t used() const { return arena_.used() + used_; }

  // Whether the limit was ever passed. A little more is granted even so, which lets the run end
  // at its next check instead of in the middle of an allocation.
  bool is_exhausted() const { return exhausted_; }

  // Once only. The blocks that exist now keep their addresses from here on, even if they are freed.
  void take_snapshot();
  // Gives those blocks their contents back, and frees all others.
  void restore_snapshot();

 private:
  // For what the arena does not take. Its size comes last, as in the arena.
  struct Block {
    Block* previous;
    Block* next;  // null in a block of the snapshot
    std::size_t padding = 0;
    std::size_t size = 0;  // without this header
  };

  void* allocate(std::size_t size);
  void* reallocate_block(Block* old, std::size_t size);
  void free_linked_blocks();
  void link(Block* block);
  void unlink(Block* block);

  const std::size_t limit_;
  Arena arena_;
  std::size_t used_ = 0;  // by blocks
  std::size_t peak_ = 0;
  bool exhausted_ = false;
  Block sentinel_{&sentinel_, &sentinel_};
  std::vector<Block*> snapshot_blocks_;
  std::string snapshot_;  // their bytes, in that order
};

}  // namespace ukebako::js
