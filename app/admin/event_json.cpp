#include "admin/event_json.h"

#include "admin/api_response.h"

namespace ukebako::admin {
namespace {

// JavaScript's numbers would lose the last digits.
Json digits_json(std::optional<std::int64_t> number) {
  return number ? Json(std::to_string(*number)) : Json();
}

Json delivery_json(const store::EventSummary::Delivery& delivery) {
  return {{"destination", delivery.destination},
          {"message_id", delivery.message_id},
          {"status", name_of(delivery.status)},
          {"reason", delivery.reason},
          {"note", delivery.note},
          {"note_i18n", i18n_json(delivery.note)},
          {"attempts", delivery.attempts},
          {"routed_at", delivery.routed_at},
          {"due_at", delivery.due_at},
          {"in_line", delivery.in_line},
          {"awaits_filter", delivery.awaits_filter},
          {"finished_at", delivery.finished_at}};
}

Json header_json(const Field& header) { return {{"name", header.name}, {"value", header.value}}; }

Json attempt_json(const store::EventDetail::Attempt& attempt) {
  return {{"destination", attempt.destination},
          {"number", attempt.number},
          {"message_id", attempt.message_id},
          {"started_at", attempt.started_at},
          {"duration_ms", attempt.duration ? Json(attempt.duration->count()) : Json()},
          {"outcome", attempt.outcome ? Json(name_of(*attempt.outcome)) : Json()},
          {"code", attempt.code},
          {"summary", attempt.summary},
          {"summary_i18n", i18n_json(attempt.summary)},
          {"output", attempt.output},
          {"sent", attempt.sent},
          {"output_cut", attempt.output_cut ? Json(name_of(*attempt.output_cut)) : Json()}};
}

Json history_json(const store::EventDetail::Action& action) {
  return {{"at", action.at},
          {"by", action.by},
          {"action", action.name},
          {"destination", action.destination},
          {"forced", action.forced},
          {"note", action.note},
          {"note_i18n", i18n_json(action.note)}};
}

Json added_rows_json(const store::AddedRows& added) {
  return {{"book", added.book}, {"sheet", added.sheet}, {"count", added.count}};
}

Json refusal_json(const FilterRefusal& refusal) {
  return {{"destination", refusal.destination},
          {"at", refusal.at},
          {"note", refusal.note()},
          {"note_i18n", i18n_json(refusal.note())}};
}

Json variant_json(const store::EventDetail::Variant& variant) {
  return {{"id", variant.id},
          {"kind", variant.kind},
          {"received_at", variant.received_at},
          {"body_size", variant.body_size},
          {"note", variant.note},
          {"note_i18n", i18n_json(variant.note)}};
}

}  // namespace

Json event_json(const store::EventSummary& event) {
  return {{"id", event.number},
          {"source", event.source},
          {"event_id", event.envelope.id},
          {"event_type", event.envelope.type},
          {"schema_version", event.envelope.version},
          {"entity", event.envelope.entity},
          {"sequence", digits_json(event.envelope.sequence)},
          {"status", name_of(event.status)},
          {"quarantine", event.quarantine ? Json(name_of(*event.quarantine)) : Json()},
          {"note", event.note},
          {"note_i18n", i18n_json(event.note)},
          {"occurred_at", event.envelope.occurred_at},
          {"received_at", event.received_at},
          {"processed_at", event.processed_at},
          {"body_size", event.body_size},
          {"duplicates", event.duplicates},
          {"deliveries", array_of(event.deliveries, delivery_json)}};
}

Json reason_json(const Quarantine& quarantine) {
  return {{"reason", name_of(quarantine.reason)},
          {"note", quarantine.note},
          {"note_i18n", i18n_json(quarantine.note)}};
}

Json events_json(const std::vector<store::EventSummary>& events) {
  return array_of(events, event_json);
}

std::string summary_text(const store::EventSummary& event) { return to_text(event_json(event)); }

std::string detail_text(const store::EventDetail& event) {
  Json json = event_json(event);
  json.update({{"id_origin", name_of(event.envelope.id_origin)},
               {"sent_at", event.sent_at},
               {"last_duplicate_at", event.last_duplicate_at},
               {"body_sha256", to_hex(event.body_sha256)},
               {"method", event.request.method},
               {"path", event.request.path},
               {"query", event.request.query},
               {"headers", array_of(event.request.headers, header_json)},
               {"batch_size", event.batch_size},
               {"reply_size", event.reply_size},
               {"confirmation_url", event.confirmation_url},
               {"attempts", array_of(event.attempts, attempt_json)},
               {"filter_refusals", array_of(event.filter_refusals, refusal_json)},
               {"history", array_of(event.history, history_json)},
               {"variants", array_of(event.variants, variant_json)},
               {"added_rows", array_of(event.added_rows, added_rows_json)}});
  return to_text(json);
}

Json page_json(const EventPage& page) {
  return {{"events", events_json(page.events)},
          {"next_cursor", digits_json(page.cursor)},
          {"searched_back_to", page.searched_back_to}};
}

std::string page_text(const EventPage& page) { return to_text(page_json(page)); }

}  // namespace ukebako::admin
