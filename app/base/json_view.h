// A sender's JSON, read in place. Nothing is built or copied, so a 25 MB body costs no memory,
// numbers keep every digit, and an element of a batch keeps its exact bytes.
// A view borrows its text and never changes, so it is safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"

namespace ukebako {

class JsonView {
 public:
  enum class Kind { null, boolean, number, string, array, object };

  static constexpr int kMaxDepth = 128;

  // The members of a top-level object, as written. Empty if they are many, or a key has escapes.
  using Outline = std::vector<std::pair<std::string_view, std::string_view>>;

  // Checks the grammar and the depth. A BOM is skipped, and the bytes inside strings need not be
  // UTF-8. The error says what is wrong and at which byte.
  static Result<JsonView> parse(std::string_view text, Outline* outline = nullptr);

  Kind kind() const;

  // The value exactly as written.
  std::string_view raw() const { return raw_; }

  // A string's content; any other value as written.
  std::string text() const;

  // The value at a JSON Pointer. Of repeated keys the last counts, as in JavaScript. The
  // outline that parse() gave with this view saves a scan.
  std::optional<JsonView> at(std::string_view pointer, const Outline& outline = {}) const;

  // Visits an object's members in order, or an array's elements with an empty key.
  void for_each(FunctionRef<void(std::string_view key, JsonView value)> visit) const;

 private:
  explicit JsonView(std::string_view raw) : raw_(raw) {}

  std::string_view raw_;
};

// `bytes` as a JSON string, which JsonView::text() reads back unchanged, UTF-8 or not.
std::string json_string(std::string_view bytes);

}  // namespace ukebako
