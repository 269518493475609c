#include "store/lanes.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "model/ordering.h"
#include "model/trigger.h"
#include "store/deliveries.h"
#include "store/renames.h"

namespace ukebako::store {
namespace {

constexpr std::size_t kEventsArrangedAtOnce = 200;
constexpr int kMarksMovedAtOnce = 500;

// A change to a lane costs the same however long the lane is. So the guard looks only at a few
// members at each end, and the others meet it when they come to the front.
constexpr int kMembersGuardedAtOnce = 8;

std::optional<LanePosition> read_lane_position(Statement query) {
  return query.row<LanePosition>(
      [](auto& it) { return std::tie(it.event, it.sequence, it.sent_at, it.received_at); });
}

class Lane {
 public:
  Lane(Connection& db, std::string_view destination, std::string_view name, Order order)
      : db_(db), destination_(destination), name_(name), order_(order) {}

  void advance(Time now) {
    for (int heads = 0; heads < kMembersGuardedAtOnce; ++heads) {
      if (is_guarded(order_)) skip_overtaken(now);
      if (!choose_head() || !is_guarded(order_)) return;
    }
  }

  void raise_mark(EventNumber event, Time now) {
    const LanePosition place = place_of(event);
    if (order_ == Order::sequence && !place.sequence) return;
    if (const auto bar = mark(); bar && is_overtaken(order_, place, *bar)) return;
    db_.execute("INSERT OR REPLACE INTO lane_marks VALUES (?, ?, ?, ?, ?, ?)", destination_, name_,
                place.event, place.sequence, place.sent_at, place.received_at);
    if (order_ != Order::sequence) return;
    for (const Member& twin :
         members("AND in_line = 1 AND rank = ? LIMIT ?", place.sequence, kMembersGuardedAtOnce)) {
      if (twin.is_guarded()) skip_if_overtaken(twin, place, now);
    }
  }

 private:
  struct Member {
    DeliveryId id = 0;
    EventNumber event = 0;
    std::optional<std::int64_t> rank;
    bool is_running = false;
    bool is_in_line = false;
    bool is_forced = false;

    bool is_guarded() const { return !is_running && !is_forced; }
  };

  template <typename... Args>
  std::vector<Member> members(std::string_view condition, const Args&... arguments) {
    std::string sql = R"(SELECT id, event, rank, status = 'processing', in_line, forced
                         FROM deliveries INDEXED BY deliveries_by_lane
                         WHERE destination = ? AND lane = ? AND finished_at IS NULL )";
    Statement query = db_.query(sql.append(condition), destination_, name_, arguments...);
    return query.rows<Member>([](Member& it) {
      return std::tie(it.id, it.event, it.rank, it.is_running, it.is_in_line, it.is_forced);
    });
  }

  LanePosition place_of(EventNumber event) {
    constexpr std::string_view kSql =
        "SELECT id, sequence, sent_at, received_at FROM webhook_events WHERE id = ?";
    return read_lane_position(db_.query(kSql, event)).value();
  }

  std::optional<LanePosition> mark() {
    return read_lane_position(
        db_.query(R"(SELECT event, sequence, sent_at, received_at FROM lane_marks
                                        WHERE destination = ? AND lane = ?)",
                  destination_, name_));
  }

  // Under `latest` the bar is the newest member, and only force puts others between it and the
  // head.
  void skip_overtaken(Time now) {
    std::vector<Member> ends = members("AND in_line = 0");
    if (order_ == Order::latest) {
      const std::vector<Member> last =
          members("AND in_line = 1 ORDER BY rank DESC, event DESC LIMIT ?", kMembersGuardedAtOnce);
      ends.insert(ends.end(), last.rbegin(), last.rend());
    }
    if (std::ranges::none_of(ends, std::mem_fn(&Member::is_guarded))) return;
    std::optional<LanePosition> bar = mark();
    if (order_ == Order::latest) {
      for (const Member& member : ends) {
        const LanePosition place = place_of(member.event);
        if (!bar || is_overtaken(order_, *bar, place)) bar = place;
      }
    }
    for (const Member& member : ends) {
      if (bar && member.is_guarded()) skip_if_overtaken(member, *bar, now);
    }
  }

  void skip_if_overtaken(const Member& member, const LanePosition& bar, Time now) {
    const LanePosition place = place_of(member.event);
    if (!is_overtaken(order_, place, bar)) return;
    const Delivery delivery = load_delivery(db_, member.id).value();
    const EndReason end_reason = order_ == Order::latest ? EndReason::superseded : EndReason::stale;
    apply_transition(db_, delivery, ended(delivery, end_reason, why_overtaken(order_, place, bar)),
                     now);
  }

  // A newcomer is not in line yet, so it stands beside the head until this decides between them.
  // Tells whether the head has come from the line.
  bool choose_head() {
    std::vector<Member> front = members("AND in_line = 0");
    const std::vector<Member> next = members("AND in_line = 1 ORDER BY rank, event LIMIT 1");
    front.insert(front.end(), next.begin(), next.end());
    const auto precedence = [](const Member& member) {
      return std::tuple(!member.is_running, member.rank, member.event);
    };
    const auto head = std::ranges::min_element(
        front, [&](auto& a, auto& b) { return precedence(a) < precedence(b); });
    for (const Member& member : front) {
      const bool must_wait = member.id != head->id && !member.is_running;
      if (must_wait == member.is_in_line) continue;
      db_.execute("UPDATE deliveries SET in_line = ?, due_at = NULL, wait_ms = NULL WHERE id = ?",
                  must_wait, member.id);
    }
    return head != front.end() && head->is_in_line;
  }

  Connection& db_;
  const std::string_view destination_;
  const std::string_view name_;
  const Order order_;
};

// The call of a script's function gets no lane: it neither overtakes an event nor is overtaken.
void join_lane(Connection& db, DeliveryId id, std::string_view destination, Order order, Time now) {
  if (order == Order::none) {
    db.execute("UPDATE deliveries SET lane = NULL, rank = NULL, in_line = 0 WHERE id = ?", id);
    return;
  }
  static const std::string sql = fmt::format(R"(
      UPDATE deliveries SET in_line = 0, (lane, rank) = (
        SELECT coalesce({} || '/' || entity, ''), iif(?, sequence, NULL)
        FROM webhook_events WHERE id = event AND source <> '{}')
      WHERE id = ?)",
                                             kPresentSource, kScriptSource);
  db.execute(sql, is_guarded(order), id);
  const auto lane = db.value<std::string>("SELECT lane FROM deliveries WHERE id = ?", id);
  if (lane) Lane(db, destination, *lane, order).advance(now);
}

// Returns the last event dealt with, or nothing once there are no more.
std::optional<EventNumber> arrange_lane_batch(Connection& db, std::string_view destination,
                                              Order order, EventNumber after, Time now) {
  const auto events = db.values<EventNumber>(
      "SELECT id FROM webhook_events WHERE processing_status = 'processing' AND id > ? "
      "ORDER BY id LIMIT ?",
      after, kEventsArrangedAtOnce);
  for (const EventNumber event : events) {
    const std::optional<Delivery> delivery = find_delivery(db, event, destination);
    if (!delivery || !delivery->is_open() || is_unfiltered(*delivery)) continue;
    join_lane(db, delivery->id, destination, order, now);
  }
  if (events.size() < kEventsArrangedAtOnce) return std::nullopt;
  return events.back();
}

// A destination's lanes whose names start with `prefix`, which is empty or ends with a slash.
struct LaneRange {
  std::string_view destination;
  std::string prefix;
};

// Moves a batch of marks, and returns their number. A new name may have run for a while before it
// takes over the old one's marks, and then the higher stays.
int move_lane_marks(Connection& db, const LaneRange& from, const LaneRange& to) {
  const auto lanes = db.values<std::string>(
      "SELECT lane FROM lane_marks WHERE destination = ? AND lane >= ? ORDER BY lane LIMIT ?",
      from.destination, from.prefix, kMarksMovedAtOnce);
  int moved = 0;
  for (const std::string& lane : lanes) {
    if (!lane.starts_with(from.prefix)) break;
    db.execute(R"(
        INSERT INTO lane_marks SELECT ?, ?, event, sequence, sent_at, received_at
        FROM lane_marks WHERE destination = ? AND lane = ?
        ON CONFLICT DO UPDATE
        SET (event, sequence, sent_at, received_at) =
            (excluded.event, excluded.sequence, excluded.sent_at, excluded.received_at)
        WHERE iif(excluded.sequence <> sequence, excluded.sequence > sequence, excluded.event > event))",
               to.destination, to.prefix + lane.substr(from.prefix.size()), from.destination, lane);
    moved += db.execute("DELETE FROM lane_marks WHERE destination = ? AND lane = ?",
                        from.destination, lane);
  }
  return moved;
}

}  // namespace

void enqueue(Connection& db, EventNumber event, std::string_view destination,
             std::string_view message_id, bool forced, Time now) {
  const DeliveryId id = open_delivery(db, event, destination, message_id, forced, now);
  const Order order = load_destination(db, destination).order;
  if (order != Order::none) join_lane(db, id, destination, order, now);
}

void take_place(Connection& db, DeliveryId id, std::string_view destination, Time now) {
  join_lane(db, id, destination, load_destination(db, destination).order, now);
}

void advance_lane(Connection& db, const Delivery& delivery, Time now) {
  if (!delivery.lane || is_unfiltered(delivery)) return;
  const Order order = load_destination(db, delivery.destination).order;
  Lane(db, delivery.destination, *delivery.lane, order).advance(now);
}

bool passes_guard(Connection& db, const Delivery& head, Order order, Time now) {
  if (!head.lane || !is_guarded(order)) return true;
  Lane(db, head.destination, *head.lane, order).advance(now);
  return load_delivery(db, head.id).value().is_open();
}

void raise_lane_mark(Connection& db, const Delivery& delivery, Order order, Time now) {
  if (!delivery.lane || !is_guarded(order)) return;
  Lane(db, delivery.destination, *delivery.lane, order).raise_mark(delivery.event, now);
}

// The way from one order to another leads through `none`, so no lane ever mixes two of them.
bool arrange_lanes(Connection& db, std::string_view destination, DestinationRecord record,
                   Order order, Time now) {
  if (record.order == order && !record.arranged_to) return true;
  if (move_marks_of_renamed_sources(db)) return false;
  const bool is_leaving_lanes = record.order == Order::none && record.arranged_to;
  if (record.order != order && !is_leaving_lanes) {
    record.order = record.order == Order::none ? order : Order::none;
    record.arranged_to = 0;
  }
  record.arranged_to =
      arrange_lane_batch(db, destination, record.order, record.arranged_to.value(), now);
  save_destination(db, destination, record);
  return record.order == order && !record.arranged_to;
}

bool move_marks_of_renamed_sources(Connection& db) {
  const auto destination_after = [&](std::string_view name) {
    return db.value<std::string>("SELECT min(destination) FROM lane_marks WHERE destination > ?",
                                 name);
  };
  int moved = 0;
  for (const Rename& rename : stored_renames(db)) {
    if (rename.kind != NameKind::source) continue;
    for (auto name = destination_after(""); name; name = destination_after(*name)) {
      moved += move_lane_marks(db, {*name, rename.from + '/'}, {*name, rename.to + '/'});
      if (moved >= kMarksMovedAtOnce) return true;
    }
  }
  return false;
}

bool move_marks_of_destination(Connection& db, std::string_view from, std::string_view to) {
  return move_lane_marks(db, {from}, {to}) == kMarksMovedAtOnce;
}

}  // namespace ukebako::store
