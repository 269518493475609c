#include "store/remains.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <variant>

#include "base/text.h"
#include "sheets/cell.h"
#include "store/bulk_jobs.h"
#include "store/erasure.h"
#include "store/payloads.h"
#include "store/sheets.h"

namespace ukebako::store {
namespace {

constexpr Duration kTimeOfScanRead = 50ms;
constexpr std::size_t kOrphansErasedAtOnce = 100;

// `sql` takes a key and gives the rows after it, in order and each with its own key first. `key`
// precedes them all. SQLite reads it as a number where the column is one.
void scan_table(Store& store, std::string_view sql, std::vector<std::string> key,
                FunctionRef<void(Connection&, const Statement&)> visit) {
  const auto read_some = [&](Connection& db) {
    const SteadyTime end = SteadyTime::clock::now() + kTimeOfScanRead;
    Statement row = db.query(sql);
    for (const std::string& part : key) row.bind(part);
    while (row.next()) {
      visit(db, row);
      if (SteadyTime::clock::now() < end) continue;
      for (int i = 0; i < std::ssize(key); ++i) key[i] = row.get<std::string>(i);
      return true;
    }
    return false;
  };
  while (store.read(read_some)) {
  }
}

// Visits the source and the entity of each mark.
void scan_lane_marks(Store& store, FunctionRef<void(std::string_view, std::string_view)> visit) {
  scan_table(store,
             "SELECT destination, lane FROM lane_marks WHERE (destination, lane) > (?, ?) "
             "ORDER BY 1, 2",
             {"", ""}, [&](Connection& /*db*/, const Statement& row) {
               const auto [source, entity] = split_once(row.get<std::string_view>(1), '/');
               visit(source, entity);
             });
}

// Before the job
// -----------------------------------------------------------------------------------

// The words are then those of an element that was deleted, or that was dropped as a duplicate.
bool is_only_in_batch(Connection& db, std::int64_t batch, const QueryWords& words) {
  for (Statement row = db.query("SELECT body FROM payloads WHERE batch = ?", batch); row.next();) {
    if (words.any_is_in(row.get<std::string_view>(0))) return false;
  }
  return true;
}

// HASH@TIME, which is looked up by its time.
bool is_id_from_content(std::string_view id) {
  constexpr std::size_t kDigits = 13;
  const std::string_view time = split_once(id, '@').second;
  return time.size() == kDigits && parse_integer(time);
}

void erase_orphaned_batches(Store& store, const QueryWords& words) {
  std::vector<std::int64_t> batches;
  scan_table(store, "SELECT id, body FROM batches WHERE id > ? ORDER BY 1", {"0"},
             [&](Connection& db, const Statement& row) {
               const auto batch = row.get<std::int64_t>(0);
               if (!words.any_is_in(row.get<std::string_view>(1))) return;
               if (is_only_in_batch(db, batch, words)) batches.push_back(batch);
             });
  for (const std::int64_t batch : batches) {
    store.write_or_throw([&](Connection& db) { erase_batch_body(db, batch); });
  }
}

using NamePairs = std::vector<std::pair<std::string, std::string>>;

template <typename Orphan, typename Erase>
void erase_each(Store& store, const std::vector<Orphan>& orphans, const Erase& erase) {
  for (std::size_t first = 0; first < orphans.size(); first += kOrphansErasedAtOnce) {
    store.write_or_throw([&](Connection& db) {
      for (std::size_t i = first; i < std::min(first + kOrphansErasedAtOnce, orphans.size()); ++i) {
        erase(db, orphans[i]);
      }
    });
  }
}

void erase_orphaned_ids(Store& store, const QueryWords& words) {
  NamePairs ids;
  scan_table(store,
             "SELECT event_id, source FROM tombstones WHERE (event_id, source) > (?, ?) "
             "ORDER BY 1, 2",
             {"", ""}, [&](Connection& /*db*/, const Statement& row) {
               const auto id = row.get<std::string_view>(0);
               if (id.starts_with(kErasedIdPrefix) || is_id_from_content(id)) return;
               if (words.any_is_in(id)) ids.emplace_back(id, row.get<std::string_view>(1));
             });
  erase_each(store, ids,
             [](Connection& db, const auto& id) { erase_tombstone_id(db, id.first, id.second); });
}

// Only by the whole name, since another entity would lose the guard of its order.
void erase_orphaned_marks(Store& store, const QueryWords& words) {
  NamePairs lanes;
  scan_lane_marks(store, [&](std::string_view source, std::string_view entity) {
    if (words.any_equals(entity)) lanes.emplace_back(source, entity);
  });
  erase_each(store, lanes, [](Connection& db, const auto& lane) {
    erase_lane_marks(db, lane.first, lane.second);
  });
}

// A sheet may be named after a customer, and the audit log names even one that was deleted. The
// test is stricter than elsewhere, so that a loose query takes no more from that log than it must.
void erase_orphaned_sheet_names(Store& store, const QueryWords& words) {
  for (const std::string_view path : {"$.sheet", "$.new_name"}) {
    std::vector<std::int64_t> entries;
    const auto visit = [&](Connection& db, const Statement& row) {
      const auto name = row.get<std::string>(2);
      if (!words.any_equals(name) && !words.all_are_in(name)) return;
      if (!find_sheet(db, row.get<std::string>(1), name)) {
        entries.push_back(row.get<std::int64_t>(0));
      }
    };
    const std::string sql = fmt::format(
        R"(SELECT id, json_extract(details, '$.book'), json_extract(details, '{}')
           FROM audit_log WHERE id > ? ORDER BY 1)",
        path);
    scan_table(store, sql, {"0"}, visit);
    erase_each(store, entries, [&](Connection& db, std::int64_t entry) {
      db.execute("UPDATE audit_log SET details = json_replace(details, ?, ?) WHERE id = ?", path,
                 kErasedQuery, entry);
    });
  }
}

// The first event of a sheet often writes its headings too. They are a first row of text that is
// frozen, or that came with another row.
bool has_headings_of_job(Connection& db, const SheetInfo& sheet, std::int64_t job,
                         const QueryWords& words) {
  std::optional<EventNumber> event;
  visit_stored_rows(db, sheet.id, 1, 1, RowOrder::ascending, [&](const StoredRow& row) {
    const Row cells = unpack(row.json);
    const bool is_text = std::all_of(cells.begin(), cells.end(), [](const Cell& cell) {
      return std::holds_alternative<std::string>(cell.value);
    });
    if (is_text && !words.all_are_in(row.json)) event = row.identity.event;
    return false;
  });
  if (!event || bulk_events_after(db, job, *event - 1, 1) != std::vector{*event}) return false;
  return sheet.layout.frozen_rows > 0 ||
         db.query("SELECT 1 FROM sheet_rows WHERE event = ? AND +sheet = ? LIMIT 1 OFFSET 1",
                  *event, sheet.id)
             .next();
}

void set_headings_apart(Store& store, std::int64_t job, const QueryWords& words) {
  for (const StoredSheet& sheet : store.read(list_sheets)) {
    const auto has_some = [&](Connection& db) {
      return has_headings_of_job(db, sheet.info, job, words);
    };
    if (!store.read(has_some)) continue;
    store.write_or_throw([&](Connection& db) {
      db.execute(R"(UPDATE sheet_rows SET event = NULL
                    WHERE sheet = ?1 AND place = 1 + (SELECT row_offset FROM sheets WHERE id = ?1))",
                 sheet.info.id);
    });
  }
}

// After the job
// ------------------------------------------------------------------------------------

// Each gives a key, an event, and text that belongs to that event.
constexpr auto kTextsOfEvents = std::to_array<std::string_view>({
    R"(SELECT id, id, printf('%s %s %s %s', event_id, event_type, entity, note)
       FROM webhook_events WHERE id > ? ORDER BY 1)",
    "SELECT event, event, coalesce(request, '') || body FROM payloads WHERE event > ? ORDER BY 1",
    R"(SELECT id, (SELECT min(event) FROM payloads WHERE batch = id), request || body
       FROM batches WHERE id > ? ORDER BY 1)",
    "SELECT id, event, coalesce(note, '') || body FROM variants WHERE id > ? ORDER BY 1",
    "SELECT id, event, note FROM history WHERE id > ? ORDER BY 1",
    "SELECT id, event, note FROM deliveries WHERE id > ? ORDER BY 1",
    R"(SELECT attempts.rowid, event, printf('%s %s ', summary, sent) || coalesce(excerpt, '')
       FROM attempts JOIN deliveries ON id = delivery WHERE attempts.rowid > ? ORDER BY 1)",
    "SELECT event, event, body FROM replies WHERE event > ? ORDER BY 1",
    R"(SELECT event, event, group_concat(value) FROM filter_refusals WHERE event > ?
       GROUP BY 1 ORDER BY 1)",
});

// The same for bodies, which a query also reads in their own charset or format.
constexpr auto kBodiesOfEvents = std::to_array<std::string_view>({
    "SELECT event, event, body FROM payloads WHERE event > ? ORDER BY 1",
    "SELECT id, event, body FROM variants WHERE id > ? ORDER BY 1",
});

// Another body has no headers of its own, so it is read under those of its event.
bool has_words_decoded(Connection& db, EventNumber number, std::string_view body,
                       const QueryWords& words) {
  if (!words.may_find_decoded(body)) return false;
  std::optional<Event> event = load_event(db, number, Load::without_body);
  if (!event) return false;
  event->request.body = body;
  return words.any_is_in_decoded(event->request);
}

void count_number(Remains::Numbers& numbers, std::int64_t number) {
  ++numbers.count;
  if (numbers.first.size() < Remains::kMostNamed) numbers.first.push_back(number);
}

Remains::Numbers find_remaining_events(Store& store, const QueryWords& words) {
  std::set<EventNumber> events;
  for (const std::string_view sql : kTextsOfEvents) {
    scan_table(store, sql, {"0"}, [&](Connection& /*db*/, const Statement& row) {
      if (words.any_is_in(row.get<std::string_view>(2))) events.insert(row.get<EventNumber>(1));
    });
  }
  for (const std::string_view sql : kBodiesOfEvents) {
    scan_table(store, sql, {"0"}, [&](Connection& db, const Statement& row) {
      const auto event = row.get<EventNumber>(1);
      if (has_words_decoded(db, event, row.get<std::string_view>(2), words)) events.insert(event);
    });
  }
  Remains::Numbers numbers;
  for (const EventNumber event : events) count_number(numbers, event);
  return numbers;
}

void find_remaining_rows(Store& store, const QueryWords& words, Remains& remains) {
  scan_table(store, R"(
      SELECT sheet, place, cells, place - own.row_offset, shown.book, shown.name, own.book = '',
             own.book = '' AND event NOT NULL AND event NOT IN (SELECT id FROM webhook_events)
      FROM sheet_rows CROSS JOIN sheets AS own ON own.id = sheet
      CROSS JOIN sheets AS shown ON shown.id = iif(own.book <> '', own.id,
        (SELECT id FROM sheets WHERE previous = own.id AND book <> ''))
      WHERE (sheet, place) > (?, ?) ORDER BY 1, 2)",
             {"0", "0"}, [&](Connection& /*db*/, const Statement& row) {
               if (!row.get<bool>(7) && !words.any_is_in(row.get<std::string_view>(2))) return;
               Remains::BySheet& sheets = row.get<bool>(6) ? remains.replaced_rows : remains.rows;
               count_number(sheets[{row.get<std::string>(4), row.get<std::string>(5)}],
                            row.get<RowNumber>(3));
             });
}

}  // namespace

void prepare_erasure(Store& store, std::int64_t job, const QueryWords& words) {
  set_headings_apart(store, job, words);
  if (words.empty()) return;
  erase_orphaned_batches(store, words);
  erase_orphaned_ids(store, words);
  erase_orphaned_marks(store, words);
  erase_orphaned_sheet_names(store, words);
}

Remains find_remains(Store& store, const QueryWords& words) {
  Remains remains;
  find_remaining_rows(store, words, remains);
  if (words.empty()) return remains;
  remains.events = find_remaining_events(store, words);
  for (const StoredSheet& sheet : store.read(list_sheets)) {
    if (!words.any_is_in(sheet.info.name)) continue;
    remains.sheet_names.emplace_back(sheet.book, sheet.info.name);
  }
  scan_table(store,
             R"(SELECT destination, scope, key, key || ' ' || value FROM script_values
                WHERE (destination, scope, key) > (?, ?, ?) ORDER BY 1, 2, 3)",
             {"", "", ""}, [&](Connection& /*db*/, const Statement& row) {
               if (!words.any_is_in(row.get<std::string_view>(3))) return;
               ++remains.script_values[row.get<std::string>(0)];
             });
  scan_lane_marks(store, [&](std::string_view /*source*/, std::string_view entity) {
    const bool has_room = remains.entities.size() < Remains::kMostNamed;
    if (has_room && words.any_is_in(entity)) remains.entities.emplace(entity);
  });
  return remains;
}

}  // namespace ukebako::store
