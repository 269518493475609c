#include "js/heap.h"

#include <catch2/catch.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace ukebako::js {
namespace {

void* filled_block(Heap& heap, std::size_t size, char byte) {
  void* block = heap.reallocate(nullptr, size);
  std::memset(block, byte, Heap::usable_size(block));
  return block;
}

bool starts_with_run(const void* block, std::size_t size, char byte) {
  return std::string_view(static_cast<const char*>(block), size) == std::string(size, byte);
}

TEST_CASE("blocks are aligned and keep apart, also once the arena is full") {
  Heap heap(64 * kMiB);
  const auto size_at = [](std::size_t i) { return i % 600 + 1; };
  std::vector<void*> blocks(8000);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = filled_block(heap, size_at(i), static_cast<char>(i));
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    REQUIRE(reinterpret_cast<std::uintptr_t>(blocks[i]) % alignof(std::max_align_t) == 0);
    REQUIRE(Heap::usable_size(blocks[i]) >= size_at(i));
    void* grown = heap.reallocate(blocks[i], size_at(i) + 100);
    REQUIRE(starts_with_run(grown, size_at(i), static_cast<char>(i)));
    heap.reallocate(grown, 0);
  }
  CHECK(heap.used() == 0);
}

TEST_CASE("a snapshot brings back blocks that were changed, freed and used again") {
  const std::size_t size = GENERATE(1, 504, 505, 5000);
  Heap heap(64 * kMiB);
  void* kept = filled_block(heap, size, 'k');
  heap.reallocate(filled_block(heap, size, 'f'), 0);
  heap.take_snapshot();
  const std::size_t used = heap.used();
  for (int run = 0; run < 3; ++run) {
    std::memset(kept, 'x', size);
    heap.reallocate(kept, 0);
    for (int i = 0; i < 3000; ++i) filled_block(heap, size, 'y');
    heap.restore_snapshot();
    CHECK(heap.used() == used);
    for (int i = 0; i < 3; ++i) filled_block(heap, size, 'z');
    CHECK(starts_with_run(kept, size, 'k'));
  }
}

TEST_CASE("small blocks count towards the limit") {
  constexpr std::size_t kLimit = 2 * kMiB;
  Heap heap(kLimit);
  heap.take_snapshot();
  while (!heap.is_exhausted() && heap.used() < 2 * kLimit) filled_block(heap, 40, 'x');
  CHECK(heap.used() > kLimit - kKiB);
  CHECK(heap.used() < kLimit + kKiB);
  heap.restore_snapshot();
  CHECK_FALSE(heap.is_exhausted());
  CHECK(heap.used() == 0);
}

}  // namespace
}  // namespace ukebako::js
