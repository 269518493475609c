#include "store/event_states.h"

#include <fmt/format.h>

#include "base/message.h"
#include "store/event_inserter.h"
#include "store/renames.h"

namespace ukebako::store {
namespace {

std::string select_event_states(std::string_view clauses) {
  return fmt::format(R"(SELECT id, {}, event_id, id_origin, event_type, received_at, body_size,
                               body_sha256, processing_status, quarantine IS NOT NULL
                        FROM webhook_events {})",
                     kPresentSource, clauses);
}

auto event_state_fields(EventState& it) {
  return std::tie(it.number, it.source, it.id, it.id_origin, it.type, it.received_at, it.body_size,
                  it.body_sha256, it.status, it.is_quarantined);
}

}  // namespace

std::optional<EventState> load_event_state(Connection& db, EventNumber number) {
  static const std::string sql = select_event_states("WHERE id = ?");
  return db.query(sql, number).row<EventState>(event_state_fields);
}

std::optional<EventState> latest_event_state(Connection& db, std::string_view source) {
  static const std::string sql = select_event_states("WHERE source = ? ORDER BY id DESC LIMIT 1");
  return db.query(sql, source).row<EventState>(event_state_fields);
}

std::vector<EventState> pending_events(Connection& db, std::size_t limit) {
  static const std::string sql =
      select_event_states("WHERE processing_status = 'pending' ORDER BY id LIMIT ?");
  return db.query(sql, limit).rows<EventState>(event_state_fields);
}

bool begin_processing(Connection& db, EventNumber number) {
  return db.execute(R"(UPDATE webhook_events SET processing_status = 'processing'
                       WHERE id = ? AND processing_status = 'pending')",
                    number) == 1;
}

// One statement for them all, since an inbox with no destinations does this for every event.
void finish_unrouted(Connection& db, std::span<const EventNumber> numbers, EventStatus status,
                     const Message& note, Time now) {
  db.execute(R"(UPDATE webhook_events
                SET processing_status = ?, note = ?, note_i18n = ?, processed_at = ?
                WHERE id IN (SELECT value FROM json_each(?)) AND +processing_status = 'pending')",
             status, note, note.i18n(), now, fmt::format("[{}]", fmt::join(numbers, ",")));
}

void release_from_quarantine(Connection& db, EventNumber number,
                             const std::optional<Envelope>& envelope) {
  db.execute(R"(UPDATE webhook_events
                SET processing_status = 'pending', quarantine = NULL, note = NULL, note_i18n = NULL,
                    processed_at = NULL
                WHERE id = ?)",
             number);
  if (!envelope) return;
  db.execute(R"(UPDATE webhook_events
                SET event_type = ?, schema_version = ?, entity = ?, sequence = ?, occurred_at = ?
                WHERE id = ?)",
             envelope->type, envelope->version, envelope->entity, envelope->sequence,
             envelope->occurred_at, number);
}

bool adopt_id(Connection& db, const EventState& event, const Envelope& envelope,
              Duration dedup_window, Time now) {
  const std::string id = stored_id(db, envelope, {event.source}, event.received_at, dedup_window);
  const int originals = db.execute(
      R"(UPDATE webhook_events SET duplicates = duplicates + 1, last_duplicate_at = ?1
         WHERE event_id = ?2 AND id <> ?3 AND )" +
          is_same_source("?4", "NULL"),
      now, id, event.number, event.source);
  if (originals > 0 || !claim_deleted_id(db, id, {event.source}, event.body_sha256)) return false;
  db.execute("UPDATE webhook_events SET event_id = ?, id_origin = ? WHERE id = ?", id,
             envelope.id_origin, event.number);
  return true;
}

void delete_event(Connection& db, EventNumber number) {
  db.execute("DELETE FROM webhook_events WHERE id = ?", number);
}

void add_history(Connection& db, EventNumber number, const Action& action, const Message& note,
                 Time now) {
  db.execute(R"(INSERT INTO history (event, at, action, destination, forced, note, note_i18n,
                                     done_by)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?))",
             number, now, action.kind, action.destination, action.force, note, note.i18n(),
             action.by);
}

}  // namespace ukebako::store
