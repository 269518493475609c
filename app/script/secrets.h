// Keeps the secrets that a script can see out of everything that is stored. Safe from any thread
// once it is filled.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ukebako::script {

class Secrets {
 public:
  void add(const std::string& name, const std::string& secret);

  // For good: each secret becomes `[secret]`, also as a URL or JSON would spell it.
  std::string hide(std::string_view text) const;

  // For a value that the script will want back: each secret becomes a reference to its name.
  std::string seal(std::string_view text) const;
  std::string unseal(std::string_view sealed) const;

 private:
  struct Spelling {
    std::string reference;
    std::string text;
  };

  std::vector<Spelling> spellings_;  // longest first
};

}  // namespace ukebako::script
