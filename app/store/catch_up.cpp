#include "store/catch_up.h"

#include "store/erasure.h"

namespace ukebako::store {
namespace {

// Of the row `missed`. An event that was deleted or pruned has arrived too.
const std::string kMissedHasArrived = R"((
  EXISTS (SELECT 1 FROM webhook_events WHERE event_id = missed.event_id AND source = missed.source)
  OR EXISTS (SELECT 1 FROM tombstones WHERE event_id = missed.event_id AND source = missed.source)
))";

}  // namespace

std::optional<CatchUpState> load_catch_up_state(Connection& db, std::string_view source) {
  Statement query = db.query(R"(
    SELECT hook, checked_up_to, last_run_at, last_error, last_error_i18n, last_requested, not_before
    FROM catch_up_state WHERE source = ?)",
                             source);
  return query.row<CatchUpState>([](auto& it) {
    return std::tie(it.hook, it.checked_up_to, it.last_run_at, it.last_error, it.last_requested,
                    it.not_before);
  });
}

void save_catch_up_state(Connection& db, std::string_view source, const CatchUpState& state) {
  db.execute(R"(
    INSERT OR REPLACE INTO catch_up_state
      (source, hook, checked_up_to, last_run_at, last_error, last_error_i18n, last_requested,
       not_before)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?))",
             source, state.hook, state.checked_up_to, state.last_run_at, state.last_error,
             state.last_error ? state.last_error->i18n() : std::nullopt, state.last_requested,
             state.not_before);
}

void note_missed_delivery(Connection& db, std::string_view source, const MissedDelivery& missed) {
  const char* tombstone = "SELECT 1 FROM tombstones WHERE event_id = ? AND source = ?";
  if (db.value<int>(tombstone, erased_id(missed.event_id), source)) return;
  db.execute(R"(
    INSERT INTO missed_deliveries (source, event_id, delivery_id, sent_at, tries)
    SELECT *, 0 FROM (SELECT ? AS source, ? AS event_id, ?, ?) AS missed
    WHERE NOT )" +
                 kMissedHasArrived + " ON CONFLICT DO NOTHING",
             source, missed.event_id, missed.delivery_id, missed.sent_at);
}

void settle_missed_delivery(Connection& db, std::string_view source, std::string_view event_id) {
  db.execute("DELETE FROM missed_deliveries AS missed WHERE source = ? AND event_id = ? AND NOT " +
                 kMissedHasArrived,
             source, event_id);
}

std::vector<MissedDelivery> wanted_deliveries(Connection& db, std::string_view source) {
  Statement query =
      db.query(R"(
    SELECT event_id, delivery_id, sent_at, tries FROM missed_deliveries AS missed
    WHERE source = ? AND NOT given_up AND NOT )" +
                   kMissedHasArrived + " ORDER BY tries, sent_at, length(delivery_id), delivery_id",
               source);
  return query.rows<MissedDelivery>(
      [](auto& it) { return std::tie(it.event_id, it.delivery_id, it.sent_at, it.tries); });
}

void count_redelivery(Connection& db, std::string_view source, std::string_view event_id) {
  db.execute("UPDATE missed_deliveries SET tries = tries + 1 WHERE source = ? AND event_id = ?",
             source, event_id);
}

void give_up_delivery(Connection& db, std::string_view source, std::string_view event_id) {
  db.execute("UPDATE missed_deliveries SET given_up = 1 WHERE source = ? AND event_id = ?", source,
             event_id);
}

bool forget_some_missed_deliveries(Connection& db, std::string_view source, Time sent_before) {
  return db.execute(R"(DELETE FROM missed_deliveries WHERE source = ?1 AND event_id IN (
                         SELECT event_id FROM missed_deliveries WHERE source = ?1 AND sent_at < ?2
                         LIMIT 500))",
                    source, sent_before) > 0;
}

std::optional<CatchUpReport> catch_up_report(Connection& db, std::string_view source) {
  std::optional<CatchUpState> state = load_catch_up_state(db, source);
  if (!state) return std::nullopt;
  CatchUpReport report{.state = std::move(*state)};

  Statement counts = db.query(R"(
    SELECT count(*) FILTER (WHERE arrived),
           count(*) FILTER (WHERE NOT arrived AND NOT given_up),
           count(*) FILTER (WHERE NOT arrived AND given_up)
    FROM (SELECT given_up, )" + kMissedHasArrived +
                                  " AS arrived FROM missed_deliveries AS missed WHERE source = ?)",
                              source);
  counts.next();
  counts.read(report.recovered, report.waiting, report.given_up);

  // CROSS JOIN keeps the few missed deliveries as the outer loop.
  Statement query = db.query(R"(
    SELECT event.id, event_id, event_type, missed.sent_at, received_at
    FROM missed_deliveries AS missed CROSS JOIN webhook_events AS event USING (event_id, source)
    WHERE missed.source = ? ORDER BY event.id DESC LIMIT 10)",
                             source);
  report.latest = query.rows<CatchUpReport::Recovered>([](auto& it) {
    return std::tie(it.event, it.event_id, it.event_type, it.sent_at, it.received_at);
  });
  return report;
}

}  // namespace ukebako::store
