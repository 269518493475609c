// Searching the whole database for the words of an erasure's query. They are never stored, so this
// is done for the request that brings them, in many short reads and writes. Safe from any thread
// but the writer's. It throws on an error.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/query_words.h"
#include "store/store.h"

namespace ukebako::store {

// Does the part of a job that needs the words, before it starts. It erases them from what belongs
// to no event or sheet any more, and sets apart the headings that the job's events wrote, which
// stay.
void prepare_erasure(Store& store, std::int64_t job, const QueryWords& words);

// What still holds any of the words.
struct Remains {
  static constexpr std::size_t kMostNamed = 20;

  struct Numbers {
    std::int64_t count = 0;
    std::vector<std::int64_t> first;  // up to kMostNamed
  };
  using BookAndSheet = std::pair<std::string, std::string>;
  using BySheet = std::map<BookAndSheet, Numbers>;

  Numbers events;  // in a body, a header, an attempt, a reply or a note
  BySheet rows;
  BySheet replaced_rows;  // of the previous version; also those of any event that is gone
  std::vector<BookAndSheet> sheet_names;
  std::map<std::string, std::int64_t> script_values;  // by destination
  std::set<std::string> entities;                     // of lane marks; up to kMostNamed
};

Remains find_remains(Store& store, const QueryWords& words);

}  // namespace ukebako::store
