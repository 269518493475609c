// The limits of checking one body against a schema. valijson passes no state to our parts of a
// check, so they find it on the thread. For one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "base/json_view.h"

namespace ukebako::config {

// Its text is a clause that names the limit.
class TooHard : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The limits hold on this thread while one exists. The static functions throw TooHard.
class Effort {
 public:
  Effort(std::size_t body_size, bool matches_keys);
  Effort(const Effort&) = delete;
  Effort& operator=(const Effort&) = delete;
  ~Effort();

  // Accounts for reading so many bytes.
  static void spend(std::size_t bytes);

  // JsonView::for_each, within the limits.
  static void for_each(JsonView container, FunctionRef<void(std::string_view, JsonView)> visit);

 private:
  std::size_t bytes_left_;
  std::size_t longest_key_;
  std::uintptr_t stack_start_;
};

}  // namespace ukebako::config
