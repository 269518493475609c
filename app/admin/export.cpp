#include "admin/export.h"

#include <algorithm>
#include <span>

#include "admin/event_json.h"
#include "base/csv_writer.h"
#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::admin {
namespace {

constexpr std::size_t kExportEventsPerRead = 100;
constexpr std::size_t kExportPiece = 192 * kKiB;  // a multiple of 3, so base64 pieces join up

struct ExportedEvent {
  store::EventDetail detail;
  std::string body;
};

// Takes events off the front of `numbers` until their bodies fill a piece.
std::vector<ExportedEvent> load_for_export(store::Connection& db,
                                           std::span<const EventNumber>& numbers) {
  std::vector<ExportedEvent> events;
  for (std::size_t bytes = 0; bytes < kExportPiece && !numbers.empty();) {
    const EventNumber number = numbers.front();
    numbers = numbers.subspan(1);
    if (auto detail = store::event_detail(db, number)) {
      bytes += detail->body_size;
      events.push_back({std::move(*detail), store::event_body(db, number).value()});
    }
  }
  return events;
}

// Gathers small pieces for the reader, and remembers when it has gone.
class ExportOutput {
 public:
  explicit ExportOutput(FunctionRef<bool(std::string_view)> write) : write_(write) {}

  bool is_open() const { return is_open_; }

  void append(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= kExportPiece) flush();
  }

  void flush() {
    is_open_ = is_open_ && write_(pending_);
    pending_.clear();
  }

 private:
  FunctionRef<bool(std::string_view)> write_;
  std::string pending_;
  bool is_open_ = true;
};

// The event's detail with two more fields. The body goes in pieces: escaping can make it six times
// as large.
void append_json_line(ExportOutput& output, const ExportedEvent& event) {
  std::string head = detail_text(event.detail);
  head.back() = ',';
  const bool is_text = is_utf8(event.body);
  output.append(head + R"("body_encoding":")" + (is_text ? "utf-8" : "base64") + R"(","body":")");
  for (std::string_view rest = event.body; !rest.empty() && output.is_open();) {
    const auto piece = is_text ? utf8_head(rest, kExportPiece) : rest.substr(0, kExportPiece);
    const std::string quoted = json_string(is_text ? std::string(piece) : to_base64(piece));
    output.append(std::string_view(quoted).substr(1, quoted.size() - 2));
    rest.remove_prefix(piece.size());
  }
  output.append("\"}\n");
}

std::string csv_headings() {
  return csv_record(std::to_array<std::string>(
      {"id", "source", "event_id", "event_type", "schema_version", "entity", "sequence", "status",
       "quarantine", "note", "occurred_at", "received_at", "processed_at", "duplicates",
       "deliveries", "body_size", "body"}));
}

std::string csv_line(const ExportedEvent& exported, const TimeZone& zone) {
  // Excel spills a cell of more than 32,767 characters into the next row.
  constexpr std::size_t kMaxCell = 32'000;
  std::string body(utf8_head(exported.body, kMaxCell));
  if (body.size() < exported.body.size()) body += "…";
  std::replace(body.begin(), body.end(), '\0', ' ');

  const store::EventDetail& event = exported.detail;
  const Envelope& envelope = event.envelope;
  const std::string deliveries = join(event.deliveries, " ", [](const auto& delivery) {
    return delivery.destination + ':' + std::string(name_of(delivery.status));
  });
  // In the form that spreadsheets take for a date.
  const auto local = [&](std::optional<Time> time) {
    return time ? zone.format("%Y-%m-%d %H:%M:%S", *time) : "";
  };
  return csv_record(std::to_array<std::string>(
      {std::to_string(event.number), event.source, envelope.id, envelope.type,
       envelope.version.value_or(""), envelope.entity.value_or(""),
       envelope.sequence ? std::to_string(*envelope.sequence) : "",
       std::string(name_of(event.status)),
       std::string(event.quarantine ? name_of(*event.quarantine) : ""), event.note.value_or(""),
       local(envelope.occurred_at), local(event.received_at), local(event.processed_at),
       std::to_string(event.duplicates), deliveries, std::to_string(event.body_size), body}));
}

}  // namespace

std::int64_t export_events(EventScan scan, ExportFormat format, const TimeZone& zone,
                           FunctionRef<bool(std::string_view)> write) {
  ExportOutput output(write);
  std::int64_t count = 0;
  if (format == ExportFormat::csv) output.append(std::string(kCsvStart) + csv_headings());
  while (!scan.is_done() && output.is_open()) {
    const std::vector<EventNumber> found = scan.next(kExportEventsPerRead);
    for (std::span<const EventNumber> rest = found; !rest.empty() && output.is_open();) {
      const auto load = [&](store::Connection& db) { return load_for_export(db, rest); };
      for (const ExportedEvent& event : scan.readers().read(load)) {
        ++count;
        if (format == ExportFormat::csv) {
          output.append(csv_line(event, zone));
        } else {
          append_json_line(output, event);
        }
      }
    }
    output.flush();
  }
  return count;
}

}  // namespace ukebako::admin
