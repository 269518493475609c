// State that belongs to the name of a source, a destination or a book: listing it, and moving it to
// a new name. For use inside Store::read or Store::write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "store/connection.h"

namespace ukebako::store {

struct NameInUse {
  std::string name;
  std::int64_t count;  // of a source's events, or of a destination's deliveries
  std::int64_t open;   // of which are unfinished
};

std::vector<NameInUse> stored_source_names(Connection& db);
std::vector<NameInUse> stored_destination_names(Connection& db);

struct Renaming {
  std::string_view from;
  std::string_view to;
};

// A source moves in these steps, each of them one short write. The last one makes the first
// function false, so a move that is cut short is taken up again.
bool has_source_state(Connection& db, std::string_view source);
void begin_source_move(Connection& db, Renaming names);
// These two return where to go on, or nothing at the end. An event whose id the new name has too
// stays where it is.
std::optional<EventNumber> move_some_events(Connection& db, Renaming names, EventNumber after);
std::optional<std::string> move_some_tombstones(Connection& db, Renaming names,
                                                std::string_view after);
void end_source_move(Connection& db, std::string_view from);

// A sheet whose name the new book has too stays where it is. Returns the names of those.
std::vector<std::string> move_book(Connection& db, Renaming names);

}  // namespace ukebako::store
