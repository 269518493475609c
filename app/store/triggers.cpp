#include "store/triggers.h"

#include <tuple>

namespace ukebako::store {
namespace {

// An event of a trigger has one delivery.
std::vector<StoredTrigger> select_triggers(Connection& db,
                                           std::optional<std::string_view> destination) {
  Statement rows = db.query(R"(
      SELECT t.destination, t.id, function, is_configured, schedule, every, time_zone, planned_at,
             t.due_at, fired_at, event, status, attempts
      FROM script_triggers AS t LEFT JOIN deliveries ON event = last_event
      WHERE ?1 IS NULL OR t.destination = ?1
      ORDER BY t.destination, NOT is_configured, t.id)",
                            destination);
  return rows.rows<StoredTrigger>([](StoredTrigger& it) {
    return std::tie(it.destination, it.id, it.function, it.is_configured, it.schedule, it.every,
                    it.time_zone, it.planned_at, it.due_at, it.fired_at, it.last_event,
                    it.last_status, it.last_attempts);
  });
}

}  // namespace

std::vector<StoredTrigger> load_triggers(Connection& db) {
  return select_triggers(db, std::nullopt);
}

std::vector<StoredTrigger> load_triggers_of(Connection& db, std::string_view destination) {
  return select_triggers(db, destination);
}

void save_trigger(Connection& db, std::string_view destination, const Trigger& trigger) {
  db.execute(R"(
      INSERT INTO script_triggers (destination, id, function, is_configured, schedule, every,
                                   time_zone, planned_at, due_at)
      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
      ON CONFLICT DO UPDATE SET schedule = ?5, time_zone = ?7, planned_at = ?8, due_at = ?9)",
             destination, trigger.id, trigger.function, trigger.is_configured, trigger.schedule,
             trigger.every, trigger.time_zone, trigger.planned_at, trigger.due_at);
}

void delete_trigger(Connection& db, std::string_view destination, std::string_view id) {
  db.execute("DELETE FROM script_triggers WHERE destination = ? AND id = ?", destination, id);
}

void record_firing(Connection& db, const StoredTrigger& trigger, EventNumber event, Time now) {
  db.execute(
      "UPDATE script_triggers SET fired_at = ?, last_event = ? WHERE destination = ? AND id = ?",
      now, event, trigger.destination, trigger.id);
}

}  // namespace ukebako::store
