#include "js/heap.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace ukebako::js {

Heap::~Heap() {
  for (Block* block : snapshot_blocks_) std::free(block);
  free_linked_blocks();
}

void* Heap::reallocate(void* memory, std::size_t size) {
  if (memory == nullptr) return allocate(size);
  const bool is_in_arena = arena_.holds(memory);
  if (Block* block = static_cast<Block*>(memory) - 1; !is_in_arena && block->next != nullptr) {
    return reallocate_block(block, size);
  }
  void* copy = allocate(size);
  if (copy == nullptr && size > 0) return nullptr;
  if (copy != nullptr) std::memcpy(copy, memory, std::min(size, usable_size(memory)));
  if (is_in_arena) arena_.free(memory);
  return copy;
}

void* Heap::allocate(std::size_t size) {
  if (size == 0) return nullptr;
  void* memory = arena_.allocate(size);
  return memory != nullptr ? memory : reallocate_block(nullptr, size);
}

void* Heap::reallocate_block(Block* old, std::size_t size) {
  constexpr std::size_t kHeadroom = 16 * kMiB;
  const std::size_t others = used() - (old == nullptr ? 0 : old->size);
  if (size > 0 && (size > limit_ || others + size > limit_)) {
    exhausted_ = true;
    if (size > limit_ || others + size > limit_ + kHeadroom) return nullptr;
  }

  if (old != nullptr) unlink(old);
  if (size == 0) {
    std::free(old);
    return nullptr;
  }
  auto* block = static_cast<Block*>(std::realloc(old, sizeof(Block) + size));
  if (block == nullptr) {
    exhausted_ = true;
    if (old != nullptr) link(old);
    return nullptr;
  }
  block->size = size;
  link(block);
  return block + 1;
}

std::size_t Heap::usable_size(const void* memory) {
  return memory == nullptr ? 0 : static_cast<const std::size_t*>(memory)[-1];
}

void Heap::take_snapshot() {
  arena_.take_snapshot();
  for (Block* block = sentinel_.next; block != &sentinel_;) {
    snapshot_blocks_.push_back(block);
    block = std::exchange(block->next, nullptr);
  }
  sentinel_.next = sentinel_.previous = &sentinel_;
  for (const Block* block : snapshot_blocks_) {
    snapshot_.append(reinterpret_cast<const char*>(block), sizeof(Block) + block->size);
  }
}

void Heap::restore_snapshot() {
  arena_.restore_snapshot();
  free_linked_blocks();
  const char* bytes = snapshot_.data();
  for (Block* block : snapshot_blocks_) {
    std::memcpy(block, bytes, sizeof(Block) + block->size);
    bytes += sizeof(Block) + block->size;
  }
  used_ = peak_ = snapshot_.size();
  exhausted_ = false;
}

void Heap::free_linked_blocks() {
  for (Block* block = sentinel_.next; block != &sentinel_;) {
    std::free(std::exchange(block, block->next));
  }
  sentinel_.next = sentinel_.previous = &sentinel_;
  if (peak_ > kKeptMemory) malloc_trim(0);
}

void Heap::link(Block* block) {
  block->previous = &sentinel_;
  block->next = sentinel_.next;
  sentinel_.next = sentinel_.next->previous = block;
  used_ += sizeof(Block) + block->size;
  peak_ = std::max(peak_, used_);
}

void Heap::unlink(Block* block) {
  block->previous->next = block->next;
  block->next->previous = block->previous;
  used_ -= sizeof(Block) + block->size;
}

}  // namespace ukebako::js
