#include "config/schema/effort.h"

#include <fmt/core.h>

#include "base/units.h"

namespace ukebako::config {
namespace {

constexpr std::size_t kMostEntries = 250'000;  // of one array or object
constexpr std::size_t kLongestKey = 4 * kKiB;
constexpr std::size_t kLongestMatchedKey = 256;  // patternProperties recurses on each character

// Alternatives within alternatives can read a body exponentially often. Work is counted and not
// timed, so that a busy machine gives the same verdict.
constexpr std::size_t kMostPasses = 100;
constexpr std::size_t kAllowanceForAnyBody = 64 * kMiB;
constexpr std::size_t kCostOfAStep = 32;

constexpr std::size_t kMostStack = 640 * kKiB;  // of an intake thread's 1 MiB

thread_local Effort* present_effort = nullptr;

std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

}  // namespace

Effort::Effort(std::size_t body_size, bool matches_keys)
    : bytes_left_(kAllowanceForAnyBody + kMostPasses * body_size),
      longest_key_(matches_keys ? kLongestMatchedKey : kLongestKey),
      stack_start_(stack_position()) {
  present_effort = this;
}

Effort::~Effort() { present_effort = nullptr; }

void Effort::spend(std::size_t bytes) {
  Effort* effort = present_effort;
  if (effort == nullptr) return;
  if (effort->bytes_left_ < bytes + kCostOfAStep) {
    throw TooHard(fmt::format("checking it would take more than the limit of {} passes over it",
                              kMostPasses));
  }
  effort->bytes_left_ -= bytes + kCostOfAStep;
  if (stack_position() + kMostStack < effort->stack_start_) {
    throw TooHard("checking it nests past the limit; the schema may refer to itself in a circle");
  }
}

void Effort::for_each(JsonView container, FunctionRef<void(std::string_view, JsonView)> visit) {
  if (present_effort == nullptr) return container.for_each(visit);
  spend(container.raw().size());
  std::size_t count = 0;
  container.for_each([&](std::string_view key, JsonView value) {
    if (++count > kMostEntries) {
      throw TooHard(
          fmt::format("an array or object has more than the limit of {} entries", kMostEntries));
    }
    if (key.size() > present_effort->longest_key_) {
      throw TooHard(
          fmt::format("a key is longer than the limit of {} bytes", present_effort->longest_key_));
    }
    visit(key, value);
  });
}

}  // namespace ukebako::config
