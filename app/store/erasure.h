// The SQL of erasing: deleting an event together with what would outlive it. For use inside
// Store::read or Store::write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/event.h"
#include "store/connection.h"

namespace ukebako::store {

// A sender's id may name a person, so the tombstone of an erased event has a hash of it.
constexpr std::string_view kErasedIdPrefix = "erased:";
std::string erased_id(std::string_view id);

// An SQL condition, by which those who never erase are spared the hash.
constexpr std::string_view kHasErasedIds =
    "EXISTS (SELECT 1 FROM tombstones WHERE event_id > 'erased:' AND event_id < 'erased;')";

// The rows that it added to sheets are left to the caller, who must hold their books.
void erase_event(Connection& db, EventNumber number);

// The parts of that, which also apply to what was deleted earlier.

// Its events keep their own bodies, and the headers.
void erase_batch_body(Connection& db, std::int64_t batch);

// Any body that comes under that id is then a duplicate, even if the event was in quarantine.
void erase_tombstone_id(Connection& db, std::string_view id, std::string_view source);

// Does nothing while the entity has an event, whose order the marks guard.
void erase_lane_marks(Connection& db, std::string_view source, std::string_view entity);

}  // namespace ukebako::store
