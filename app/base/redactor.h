// Takes secrets out of text. A Redactor is for one thread; redact() is safe from any.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ukebako {

constexpr std::string_view kRedacted = "[secret]";

// For text that comes in pieces, which may split a secret.
class Redactor {
 public:
  explicit Redactor(std::vector<std::string> secrets);

  // The text that is safe so far. What could be the start of a secret is held back.
  std::string feed(std::string_view piece);

  // What was held back.
  std::string finish();

 private:
  std::vector<std::string> secrets_;  // longest first
  std::string held_;
};

std::string redact(std::string_view text, std::vector<std::string> secrets);

}  // namespace ukebako
