// Finds words in a body, however its sender spelled them. Immutable, so safe from any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ukebako {

// A word is found anywhere, also inside a longer one, so Japanese needs no splitting into words.
// It may stand as typed, with JSON's escapes or percent-encoded, and ASCII case is ignored.
class WordSearch {
 public:
  explicit WordSearch(const std::vector<std::string>& words);

  bool finds_all_in(std::string_view body) const;

 private:
  std::vector<std::vector<std::string>> spellings_;  // of each word, in lower case
  std::size_t longest_ = 0;
};

}  // namespace ukebako
