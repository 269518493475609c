#include "store/event_views.h"

#include "model/audit.h"
#include "store/filter_queue.h"
#include "store/lanes.h"
#include "store/payloads.h"

namespace ukebako::store {
namespace {

void view_deliveries(Connection& db, EventSummary& event) {
  Statement rows = db.query(
      "SELECT destination, message_id, status, reason, note, note_i18n, attempts, routed_at, "
      "due_at, in_line AND lane <> ?2, in_line AND lane = ?2, finished_at "
      "FROM deliveries WHERE event = ?1 ORDER BY destination",
      event.number, kFilterLane);
  while (rows.next()) {
    EventSummary::Delivery& it = event.deliveries.emplace_back();
    rows.read(it.destination, it.message_id, it.status, it.reason, it.note, it.attempts,
              it.routed_at, it.due_at, it.in_line, it.awaits_filter, it.finished_at);
  }
}

void view_request(Connection& db, EventDetail& event) {
  Statement row = db.query(
      "SELECT sent_at, last_duplicate_at, body_sha256, nullif(length(batches.body), 0), "
      "length(replies.body) "
      "FROM webhook_events JOIN payloads ON payloads.event = webhook_events.id "
      "LEFT JOIN batches ON batches.id = payloads.batch "
      "LEFT JOIN replies ON replies.event = webhook_events.id WHERE webhook_events.id = ?",
      event.number);
  if (!row.next()) return;
  row.read(event.sent_at, event.last_duplicate_at, event.body_sha256, event.batch_size,
           event.reply_size);
  event.request = load_event(db, event.number, Load::without_body).value().request;
}

void view_attempts(Connection& db, EventDetail& event) {
  Statement rows = db.query(
      "SELECT destination, number, attempts.message_id, started_at, duration_ms, outcome, code, "
      "summary, summary_i18n, coalesce(excerpt, ''), excerpt_cut, sent "
      "FROM deliveries JOIN attempts ON delivery = deliveries.id "
      "WHERE event = ? ORDER BY attempts.rowid",
      event.number);
  while (rows.next()) {
    EventDetail::Attempt& it = event.attempts.emplace_back();
    rows.read(it.destination, it.number, it.message_id, it.started_at, it.duration, it.outcome,
              it.code, it.summary, it.output, it.output_cut, it.sent);
  }
}

void view_history(Connection& db, EventDetail& event) {
  Statement rows = db.query(
      "SELECT at, action, destination, forced, note, note_i18n, "
      "coalesce(done_by, iif(action = 'correct', ?, ?)) FROM history WHERE event = ? ORDER BY id",
      kBySender, kAdminUser, event.number);
  while (rows.next()) {
    EventDetail::Action& it = event.history.emplace_back();
    rows.read(it.at, it.name, it.destination, it.forced, it.note, it.by);
  }
}

void view_variants(Connection& db, EventDetail& event) {
  Statement rows = db.query(
      "SELECT id, kind, received_at, length(body), note, note_i18n FROM variants "
      "WHERE event = ? ORDER BY id",
      event.number);
  while (rows.next()) {
    EventDetail::Variant& it = event.variants.emplace_back();
    rows.read(it.id, it.kind, it.received_at, it.body_size, it.note);
  }
}

}  // namespace

std::optional<EventSummary> event_summary(Connection& db, EventNumber number) {
  Statement row = db.query(
      "SELECT source, event_id, id_origin, event_type, schema_version, entity, sequence, "
      "occurred_at, processing_status, quarantine, note, note_i18n, received_at, processed_at, "
      "body_size, duplicates FROM webhook_events WHERE id = ?",
      number);
  if (!row.next()) return std::nullopt;
  EventSummary event{.number = number};
  Envelope& envelope = event.envelope;
  row.read(event.source, envelope.id, envelope.id_origin, envelope.type, envelope.version,
           envelope.entity, envelope.sequence, envelope.occurred_at, event.status, event.quarantine,
           event.note, event.received_at, event.processed_at, event.body_size, event.duplicates);
  view_deliveries(db, event);
  return event;
}

std::vector<EventSummary> event_summaries(Connection& db, const std::vector<EventNumber>& numbers) {
  std::vector<EventSummary> events;
  for (const EventNumber number : numbers) {
    if (auto event = event_summary(db, number)) events.push_back(std::move(*event));
  }
  return events;
}

std::optional<EventDetail> event_detail(Connection& db, EventNumber number) {
  std::optional<EventSummary> summary = event_summary(db, number);
  if (!summary) return std::nullopt;
  EventDetail event{std::move(*summary)};
  view_request(db, event);
  view_attempts(db, event);
  event.filter_refusals = filter_refusals(db, number);
  view_history(db, event);
  view_variants(db, event);
  event.added_rows = rows_added_by(db, number);
  return event;
}

std::optional<std::string> event_body(Connection& db, EventNumber number) {
  return db.value<std::string>("SELECT body FROM payloads WHERE event = ?", number);
}

std::optional<std::string> event_batch_body(Connection& db, EventNumber number) {
  return db.value<std::string>(
      "SELECT nullif(body, x'') FROM batches "
      "WHERE id = (SELECT batch FROM payloads WHERE event = ?)",
      number);
}

std::optional<std::string> event_reply_body(Connection& db, EventNumber number) {
  return db.value<std::string>("SELECT body FROM replies WHERE event = ?", number);
}

std::optional<std::string> event_variant_body(Connection& db, EventNumber number,
                                              std::int64_t variant) {
  return db.value<std::string>("SELECT body FROM variants WHERE id = ? AND event = ?", variant,
                               number);
}

}  // namespace ukebako::store
