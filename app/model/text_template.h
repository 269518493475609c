// Text with `{SELECTOR}` placeholders. Immutable, so safe from any thread.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/function_ref.h"
#include "base/result.h"
#include "model/document.h"
#include "model/selector.h"

namespace ukebako {

class TextTemplate {
 public:
  // `{{` and `}}` stand for the braces themselves.
  static Result<TextTemplate> parse(std::string_view text);

  // Values go through `escape`, and the template's own text does not. A missing value is empty.
  std::string render(const Document& document,
                     FunctionRef<std::string(std::string_view)> escape) const;

 private:
  std::vector<std::variant<std::string, Selector>> pieces_;
};

}  // namespace ukebako
