// What a query says about whom it concerns: its words, and the values of its `id:`, `entity:` and
// `field:` terms. Immutable, so safe from any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/event_filter.h"
#include "model/word_search.h"

namespace ukebako {

// With no words, nothing holds them.
class QueryWords {
 public:
  QueryWords() = default;
  explicit QueryWords(const EventFilter& filter);

  bool empty() const { return words_.empty(); }
  bool any_is_in(std::string_view text) const;
  bool all_are_in(std::string_view text) const;
  bool any_equals(std::string_view text) const;

  // As those of WordSearch, for any of the words.
  bool may_find_decoded(std::string_view body) const;
  bool any_is_in_decoded(const Request& request) const;

 private:
  void add(std::string_view word);

  std::vector<std::string> words_;
  std::vector<WordSearch> searches_;
};

}  // namespace ukebako
