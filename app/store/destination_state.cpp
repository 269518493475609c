#include "store/destination_state.h"

#include "store/lanes.h"

namespace ukebako::store {
namespace {

constexpr EventNumber kEventsRenamedAtOnce = 1000;

void rename_destination_state(Connection& db, std::string_view from, std::string_view to) {
  db.execute("UPDATE OR REPLACE destination_state SET destination = ? WHERE destination = ?", to,
             from);
  move_lane_marks(db, from, to);
  // The new name may have run for a while already, and then its values are the later ones.
  db.execute("UPDATE OR IGNORE script_values SET destination = ? WHERE destination = ?", to, from);
  db.execute("DELETE FROM script_values WHERE destination = ?", from);
}

}  // namespace

DestinationRecord load_destination(Connection& db, std::string_view name) {
  Statement row = db.query(R"(
      SELECT state, reason, strikes, failing_since, held_since, not_before, probe_at, lane_order,
             arranged_to
      FROM destination_state WHERE destination = ?)",
                           name);
  DestinationRecord record;
  if (!row.next()) return record;
  Health& health = record.health;
  row.read(health.state, health.reason, health.strikes, health.failing_since, health.held_since,
           health.not_before, health.probe_at, record.order, record.arranged_to);
  return record;
}

void save_destination(Connection& db, std::string_view name, const DestinationRecord& record) {
  const Health& health = record.health;
  db.execute(R"(INSERT OR REPLACE INTO destination_state (
                  destination, state, reason, strikes, failing_since, held_since, not_before, probe_at,
                  lane_order, arranged_to)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
             name, health.state, health.reason, health.strikes, health.failing_since,
             health.held_since, health.not_before, health.probe_at, record.order,
             record.arranged_to);
}

bool has_deliveries(Connection& db, std::string_view name) {
  return db.value<int>("SELECT 1 FROM delivery_counts WHERE destination = ? AND n > 0", name)
      .has_value();
}

std::optional<EventNumber> rename_destination(Connection& db, std::string_view from,
                                              std::string_view to, EventNumber after) {
  if (after == 0) rename_destination_state(db, from, to);
  db.execute("DELETE FROM delivery_counts WHERE destination = ? AND n = 0", from);
  if (!has_deliveries(db, from)) return std::nullopt;
  const auto first =
      db.value<EventNumber>("SELECT min(event) FROM deliveries WHERE event > ?", after);
  if (!first) return std::nullopt;

  // An event that has a delivery under each name keeps both.
  const EventNumber last = *first + kEventsRenamedAtOnce;
  db.execute(R"(UPDATE OR IGNORE deliveries SET destination = ?
                WHERE +destination = ? AND event BETWEEN ? AND ?)",
             to, from, *first, last);
  db.execute("UPDATE history SET destination = ? WHERE destination = ? AND event BETWEEN ? AND ?",
             to, from, *first, last);
  // A lane may lose its head while it is split between the names, so all are arranged afresh.
  db.execute("UPDATE destination_state SET arranged_to = 0 WHERE destination = ?", to);
  return last;
}

void shift_waits(Connection& db, Duration jump) {
  db.execute(R"(UPDATE deliveries SET due_at = due_at + ?
                WHERE destination IN (SELECT destination FROM delivery_counts)
                  AND status = 'pending' AND in_line = 0 AND due_at IS NOT NULL)",
             jump);
  db.execute(R"(UPDATE destination_state
                SET failing_since = failing_since + ?1, held_since = held_since + ?1,
                    not_before = not_before + ?1, probe_at = probe_at + ?1)",
             jump);
}

void limit_waits(Connection& db, Time now) {
  db.execute(R"(UPDATE deliveries SET due_at = ?1 + wait_ms
                WHERE destination IN (SELECT destination FROM delivery_counts)
                  AND status = 'pending' AND in_line = 0 AND due_at > ?1 AND due_at - wait_ms > ?1)",
             now);
  db.execute("UPDATE destination_state SET not_before = ?1 WHERE not_before > ?1",
             now + kLongestRetryAfter);
  db.execute(R"(UPDATE destination_state
                SET failing_since = min(failing_since, ?1), held_since = min(held_since, ?1)
                WHERE failing_since > ?1 OR held_since > ?1)",
             now);
}

}  // namespace ukebako::store
