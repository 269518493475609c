#include "store/event_inserter.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/message.h"
#include "store/erasure.h"
#include "store/payloads.h"
#include "store/renames.h"

namespace ukebako::store {
namespace {

// A sender that changes its body at each retry must not grow one event without end.
constexpr int kMaxVariantsOfKind = 10;

// Ids from content sort by time, so the retries within a window are one range of the index.
std::string timed_id(std::string_view hash, Time time) {
  return fmt::format("{}@{:013}", hash, std::max<std::int64_t>(to_unix_ms(time), 0));
}

// Stores the events of one batch.
class EventInserter {
 public:
  EventInserter(Connection& db, const EventBatch& batch)
      : db_(db), event_batch_(batch), source_(batch.source), former_(batch.former_source) {}

  InsertResult store(const NewEvent& new_event) {
    const std::string id =
        stored_id(db_, new_event.envelope, {source_, former_}, now(), event_batch_.dedup_window);
    if (!claim_deleted_id(db_, id, {source_, former_}, new_event.body_sha256)) {
      return {InsertResult::Kind::duplicate, std::nullopt};
    }
    // Asked first, since an ignored insert would leave a gap in the numbers.
    std::optional<Original> original = find_original(id);
    if (!original) original = find_under_former_id(new_event);
    if (!original && event_batch_.may_have_new_id) original = find_same_body(new_event);
    if (original) return store_again(*original, new_event);
    const EventNumber number = insert_event(id, new_event);
    put_payload(number, new_event);
    return {InsertResult::Kind::stored, number};
  }

 private:
  struct Original {
    EventNumber number;
    std::string body_sha256;
    bool is_quarantined;
  };

  struct InitialStatus {
    EventStatus status = EventStatus::pending;
    std::optional<QuarantineReason> quarantine;
    std::optional<std::string_view> note;
    std::optional<std::string_view> note_i18n;
    std::optional<Time> processed_at;
  };

  Time now() const { return event_batch_.received_at; }

  InitialStatus initial_status(const NewEvent& new_event) const {
    if (!new_event.quarantine) return {};
    const auto& [reason, note] = *new_event.quarantine;
    return {EventStatus::failed, reason, note.text(), note.i18n(), now()};
  }

  std::optional<Original> find_original(const std::string& id) {
    static const std::string sql =
        "SELECT id, body_sha256, quarantine IS NOT NULL FROM webhook_events "
        "WHERE event_id = ?1 AND " +
        is_same_source("?2", "?3");
    Statement row = db_.query(sql, id, source_, former_);
    if (!row.next()) return std::nullopt;
    return Original{row.get<EventNumber>(0), row.get<std::string>(1), row.get<bool>(2)};
  }

  // Bodies have no index, so the search is bounded.
  std::optional<Original> find_same_body(const NewEvent& new_event) {
    constexpr int kLatestEvents = 10'000;
    const auto id = db_.value<std::string>(
        R"(SELECT event_id FROM (SELECT event_id, body_sha256 FROM webhook_events
                                 WHERE source = ? ORDER BY id DESC LIMIT ?)
           WHERE body_sha256 = ?)",
        source_, kLatestEvents, Blob{new_event.body_sha256});
    return id ? find_original(*id) : std::nullopt;
  }

  // Distinct events may have shared a former id, so the one that is found is read again.
  std::optional<Original> find_under_former_id(const NewEvent& new_event) {
    if (!new_event.former) return std::nullopt;
    auto original = find_original(
        stored_id(db_, *new_event.former, {source_, former_}, now(), event_batch_.dedup_window));
    auto stored = original ? load_event(db_, original->number) : std::nullopt;
    if (!stored || event_batch_.read_id(std::move(stored->request)) != new_event.envelope.id) {
      return std::nullopt;
    }
    return original;
  }

  std::optional<Time> first_sent_at(const std::string& id) {
    if (!event_batch_.may_be_caught_up) return std::nullopt;
    return db_.value<Time>(
        "SELECT sent_at FROM missed_deliveries WHERE source = ? AND event_id = ?", source_, id);
  }

  EventNumber insert_event(const std::string& id, const NewEvent& new_event) {
    const Envelope& envelope = new_event.envelope;
    const InitialStatus initial = initial_status(new_event);
    const int inserted = db_.execute(
        R"(INSERT OR IGNORE INTO webhook_events (
             source, event_id, id_origin, event_type, schema_version, entity, sequence, occurred_at,
             sent_at, received_at, body_size, body_sha256,
             processing_status, quarantine, note, note_i18n, processed_at)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
        source_, id, envelope.id_origin, envelope.type, envelope.version, envelope.entity,
        envelope.sequence, envelope.occurred_at, first_sent_at(id), now(), new_event.body.size(),
        Blob{new_event.body_sha256}, initial.status, initial.quarantine, initial.note,
        initial.note_i18n, initial.processed_at);
    // OR IGNORE also passes over a broken constraint, which must never look like a duplicate.
    if (inserted != 1) throw std::logic_error("an event that is no duplicate was not inserted");
    return db_.last_row_id();
  }

  bool repeats_erased_event() {
    static const std::string has_any = "SELECT " + std::string(kHasErasedIds);
    static const std::string has_id =
        "SELECT 1 FROM tombstones WHERE event_id = ?1 AND " + is_same_source("?2", "?3");
    const auto is_erased = [&](const NewEvent& event) {
      return db_.query(has_id, erased_id(event.envelope.id), source_, former_).next();
    };
    return db_.value<bool>(has_any).value_or(false) &&
           std::any_of(event_batch_.events.begin(), event_batch_.events.end(), is_erased);
  }

  // The request of a batch is stored once, and only if some element of it is new.
  void put_payload(EventNumber number, const NewEvent& new_event) {
    if (event_batch_.batch_body && !batch_id_) {
      // A resend beside a new event must not bring back what was erased.
      const Blob body{repeats_erased_event() ? std::string_view() : *event_batch_.batch_body};
      db_.execute("INSERT INTO batches (request, body) VALUES (?, ?)", event_batch_.request, body);
      batch_id_ = db_.last_row_id();
    }
    std::optional<std::string_view> request;
    if (!batch_id_) request = event_batch_.request;
    db_.execute(R"(INSERT INTO payloads (event, batch, request, body) VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE
                   SET batch = excluded.batch, request = excluded.request, body = excluded.body)",
                number, batch_id_, request, Blob{new_event.body});
  }

  InsertResult store_again(const Original& original, const NewEvent& new_event) {
    const bool is_new_body =
        new_event.body_sha256 != original.body_sha256 &&
        !db_.value<int>("SELECT 1 FROM variants WHERE event = ? AND body_sha256 = ?",
                        original.number, Blob{new_event.body_sha256});
    if (is_new_body && original.is_quarantined) {
      correct(original.number, new_event);
      return {InsertResult::Kind::corrected, original.number};
    }
    count_duplicate(original.number);
    if (is_new_body) keep_differing_body(original.number, new_event);
    return {InsertResult::Kind::duplicate, original.number};
  }

  bool has_room_for_variant(EventNumber number, std::string_view kind) {
    return db_.value<int>("SELECT count(*) FROM variants WHERE event = ? AND kind = ?", number,
                          kind) < kMaxVariantsOfKind;
  }

  void count_duplicate(EventNumber number) {
    db_.execute(
        "UPDATE webhook_events SET duplicates = duplicates + 1, last_duplicate_at = ? WHERE id = ?",
        now(), number);
  }

  void keep_differing_body(EventNumber number, const NewEvent& new_event) {
    if (!has_room_for_variant(number, "duplicate")) return;
    db_.execute(R"(INSERT INTO variants (event, kind, received_at, body_sha256, body)
                   VALUES (?, 'duplicate', ?, ?, ?))",
                number, now(), Blob{new_event.body_sha256}, Blob{new_event.body});
  }

  // Past the cap, a replaced body is only counted, and one line of history stands for them all.
  void record_replaced_body(EventNumber number) {
    if (!has_room_for_variant(number, "corrected")) {
      count_duplicate(number);
      db_.execute("DELETE FROM history WHERE event = ? AND action = 'correct' AND note NOT NULL",
                  number);
      const Message note("quarantine.bodies_kept",
                         "Only the first {n} bodies and the newest are kept.", kMaxVariantsOfKind);
      db_.execute(
          "INSERT INTO history (event, at, action, note, note_i18n) VALUES (?, ?, 'correct', ?, ?)",
          number, now(), note, note.i18n());
      return;
    }
    db_.execute(R"(
        INSERT INTO variants (event, kind, received_at, note, note_i18n, body_sha256, body)
        SELECT id, 'corrected',
               coalesce((SELECT max(at) FROM history WHERE event = ?1 AND action = 'correct'),
                        received_at),
               note, note_i18n, body_sha256, body
        FROM webhook_events JOIN payloads ON event = id WHERE id = ?1)",
                number);
    db_.execute("INSERT INTO history (event, at, action) VALUES (?, ?, 'correct')", number, now());
  }

  // The new body takes the place of a quarantined one.
  void correct(EventNumber number, const NewEvent& new_event) {
    record_replaced_body(number);
    const auto old_batch =
        db_.value<std::int64_t>("SELECT batch FROM payloads WHERE event = ?", number);
    put_payload(number, new_event);
    db_.execute(R"(DELETE FROM batches
                   WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM payloads WHERE batch = ?1))",
                old_batch);

    const Envelope& envelope = new_event.envelope;
    const InitialStatus initial = initial_status(new_event);
    db_.execute(R"(
        UPDATE webhook_events
        SET event_type = ?, schema_version = ?, entity = ?, sequence = ?, occurred_at = ?,
            body_size = ?, body_sha256 = ?,
            processing_status = ?, quarantine = ?, note = ?, note_i18n = ?, processed_at = ?
        WHERE id = ?)",
                envelope.type, envelope.version, envelope.entity, envelope.sequence,
                envelope.occurred_at, new_event.body.size(), Blob{new_event.body_sha256},
                initial.status, initial.quarantine, initial.note, initial.note_i18n,
                initial.processed_at, number);
  }

  Connection& db_;
  const EventBatch& event_batch_;
  const std::string_view source_;
  const std::optional<std::string_view> former_;
  std::optional<std::int64_t> batch_id_;
};

}  // namespace

std::string stored_id(Connection& db, const Envelope& envelope, SourceNames source,
                      Time received_at, Duration dedup_window) {
  if (envelope.id_origin != IdOrigin::content) return envelope.id;
  static const std::string sql = fmt::format(
      R"(SELECT event_id FROM webhook_events WHERE event_id > ?1 AND event_id < ?2 AND {0}
         UNION ALL
         SELECT event_id FROM tombstones WHERE event_id > ?1 AND event_id < ?2 AND {0})",
      is_same_source("?3", "?4"));
  const auto earlier = db.value<std::string>(sql, timed_id(envelope.id, received_at - dedup_window),
                                             timed_id(envelope.id, received_at + dedup_window),
                                             source.present, source.former);
  return earlier.value_or(timed_id(envelope.id, received_at));
}

bool claim_deleted_id(Connection& db, std::string_view id, SourceNames source,
                      std::string_view body_sha256) {
  static const std::string rows =
      " FROM tombstones WHERE event_id = ?1 AND " + is_same_source("?2", "?3");
  static const std::string sql = fmt::format(
      "SELECT max(body_sha256 IS NULL OR body_sha256 = ?4), {} {}", kHasErasedIds, rows);
  std::optional<bool> is_duplicate;
  bool may_be_erased = false;
  if (Statement row = db.query(sql, id, source.present, source.former, Blob{body_sha256});
      row.next()) {
    row.read(is_duplicate, may_be_erased);
  }
  if (may_be_erased && db.value<bool>(sql, erased_id(id), source.present, source.former, Blob{})) {
    return false;
  }
  if (!is_duplicate.has_value()) return true;
  if (*is_duplicate) return false;
  db.execute("DELETE" + rows, id, source.present, source.former);
  return true;
}

std::vector<InsertResult> insert_events(Connection& db, const EventBatch& batch) {
  EventInserter inserter(db, batch);
  std::vector<InsertResult> results;
  results.reserve(batch.events.size());
  for (const NewEvent& new_event : batch.events) results.push_back(inserter.store(new_event));
  return results;
}

bool claim_nonce(Connection& db, std::string_view source, std::string_view nonce,
                 std::string_view body_sha256, Time now) {
  const auto under_old_name = db.value<std::string>(
      R"(SELECT body_sha256 FROM renames CROSS JOIN nonces ON source = old_name
         WHERE kind = 'source' AND new_name = ? AND nonce = ?)",
      source, nonce);
  if (under_old_name) return *under_old_name == body_sha256;
  db.execute("INSERT INTO nonces VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", source, nonce,
             Blob{body_sha256}, now);
  return db.value<std::string>("SELECT body_sha256 FROM nonces WHERE source = ? AND nonce = ?",
                               source, nonce) == body_sha256;
}

}  // namespace ukebako::store
