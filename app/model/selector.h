// Names one value in a request. Immutable, so safe from any thread.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace ukebako {

class Selector {
 public:
  enum class Kind { pointer, header, query, event };

  // `/json/pointer`, `header:NAME`, `query:NAME`, or `event:` with id, type, source, received_at
  // or body.
  static Result<Selector> parse(std::string_view text);

  Kind kind() const { return kind_; }
  const std::string& text() const { return text_; }
  std::string_view argument() const;  // the pointer, or what follows the colon

  bool operator==(const Selector&) const = default;

 private:
  Selector(Kind kind, std::string_view text) : kind_(kind), text_(text) {}

  Kind kind_;
  std::string text_;
};

}  // namespace ukebako
