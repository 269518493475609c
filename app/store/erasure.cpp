#include "store/erasure.h"

#include <optional>

#include "base/crypto.h"
#include "base/encoding.h"
#include "store/event_states.h"

namespace ukebako::store {

std::string erased_id(std::string_view id) {
  return std::string(kErasedIdPrefix) + to_hex(sha256(id));
}

void erase_event(Connection& db, EventNumber number) {
  std::string source;
  std::string id;
  IdOrigin origin{};
  std::optional<std::string> entity;
  std::optional<std::int64_t> batch;
  {
    Statement row = db.query(R"(SELECT source, event_id, id_origin, entity, batch
                                FROM webhook_events JOIN payloads ON event = id WHERE id = ?)",
                             number);
    if (!row.next()) return;
    row.read(source, id, origin, entity, batch);
  }
  delete_event(db, number);
  if (batch) erase_batch_body(db, *batch);
  if (entity) erase_lane_marks(db, source, *entity);
  if (origin == IdOrigin::sender) {
    erase_tombstone_id(db, id, source);
  } else {
    db.execute("UPDATE tombstones SET body_sha256 = NULL WHERE event_id = ? AND source = ?", id,
               source);
  }
}

void erase_batch_body(Connection& db, std::int64_t batch) {
  db.execute("UPDATE batches SET body = x'' WHERE id = ? AND length(body) > 0", batch);
}

void erase_tombstone_id(Connection& db, std::string_view id, std::string_view source) {
  db.execute(R"(UPDATE OR REPLACE tombstones SET event_id = ?, body_sha256 = NULL
                WHERE event_id = ? AND source = ?)",
             erased_id(id), id, source);
  db.execute("DELETE FROM missed_deliveries WHERE event_id = ? AND source = ?", id, source);
}

void erase_lane_marks(Connection& db, std::string_view source, std::string_view entity) {
  db.execute(R"(DELETE FROM lane_marks
                WHERE destination IN (SELECT destination FROM destination_state)
                  AND lane = ?1 || '/' || ?2
                  AND NOT EXISTS (SELECT 1 FROM webhook_events WHERE entity = ?2 AND +source = ?1))",
             source, entity);
}

}  // namespace ukebako::store
