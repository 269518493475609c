#include "model/query_words.h"

#include <algorithm>

#include "base/text.h"

namespace ukebako {

QueryWords::QueryWords(const EventFilter& filter) {
  for (const std::string& word : filter.words) add(word);
  for (const std::vector<Criterion>& alternatives : filter.required) {
    for (const auto& [subject, value] : alternatives) {
      using enum Criterion::Subject;
      if (subject == event_id || subject == entity) add(value);
    }
  }
  for (const FieldCriterion& field : filter.fields) {
    if (field.is_negated) continue;
    for (const std::string& glob : field.globs) {
      const std::vector<std::string_view> pieces = split(glob, '*');
      add(*std::max_element(pieces.begin(), pieces.end(),
                            [](auto a, auto b) { return a.size() < b.size(); }));
    }
  }
}

void QueryWords::add(std::string_view word) {
  if (word.empty()) return;
  searches_.emplace_back(std::vector{words_.emplace_back(word)});
}

bool QueryWords::any_is_in(std::string_view text) const {
  return std::any_of(searches_.begin(), searches_.end(),
                     [&](const WordSearch& search) { return search.finds_all_in(text); });
}

bool QueryWords::all_are_in(std::string_view text) const {
  return !empty() && std::all_of(searches_.begin(), searches_.end(), [&](const WordSearch& search) {
    return search.finds_all_in(text);
  });
}

bool QueryWords::any_equals(std::string_view text) const {
  return std::any_of(words_.begin(), words_.end(),
                     [&](const std::string& word) { return equals_ignoring_case(word, text); });
}

bool QueryWords::may_find_decoded(std::string_view body) const {
  return std::any_of(searches_.begin(), searches_.end(),
                     [&](const WordSearch& search) { return search.may_find_decoded(body); });
}

bool QueryWords::any_is_in_decoded(const Request& request) const {
  return std::any_of(searches_.begin(), searches_.end(),
                     [&](const WordSearch& search) { return search.finds_all_decoded(request); });
}

}  // namespace ukebako
