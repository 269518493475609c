#include "admin/summary.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/calendar.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/document.h"
#include "store/payloads.h"

namespace ukebako::admin {
namespace {

constexpr std::size_t kBytesReadForSummary = 64 * kKiB;
constexpr std::size_t kLongestSummary = 300;
constexpr std::size_t kValuesInSummary = 4;

// Fields with these in their names tell little, or should not be seen over someone's shoulder.
constexpr auto kNamesLeftOutOfSummary =
    std::to_array<std::string_view>({"token", "secret", "password", "signature", "key", "captcha",
                                     "version", "authorization", "credential"});

bool is_left_out_of_summary(std::string_view name) {
  const std::string lowered = to_lower(name);
  return std::ranges::any_of(kNamesLeftOutOfSummary, [&](std::string_view part) {
    return lowered.find(part) != std::string::npos;
  });
}

// The start of a JSON text as valid JSON: up to its last whole value, and with the brackets closed.
std::string closed_json(std::string_view start) {
  std::string closers;
  std::size_t end = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < start.size(); ++i) {
    const char c = start[i];
    if (is_in_string) {
      if (c == '\\') ++i;
      is_in_string = c != '"';
    } else if (c == '"') {
      is_in_string = true;
    } else if (c == ',') {
      end = i;
    } else if (c == '{' || c == '[') {
      closers += c == '{' ? '}' : ']';
      end = i + 1;
    } else if ((c == '}' || c == ']') && !closers.empty()) {
      closers.pop_back();
      end = i + 1;
    }
  }
  return std::string(start.substr(0, end)).append(closers.rbegin(), closers.rend());
}

void keep_whole_values(std::string& start) {
  const std::string_view text = trim(without_bom(start));
  if (text.starts_with('{') || text.starts_with('[')) start = closed_json(text);
}

// Such as "name: Ann · message: Hello", without what a list shows anyway.
class FirstValues {
 public:
  explicit FirstValues(const Envelope& envelope) : envelope_(envelope) {}

  void add(std::string_view name, std::string_view value) {
    if (is_full() || trim(value).empty() || value == envelope_.id || value == envelope_.type ||
        parse_rfc3339(value)) {
      return;
    }
    values_.push_back(std::string(name).append(name.empty() ? "" : ": ").append(value));
  }

  void add_json(std::string_view name, JsonView value) {
    if (is_full() || value.kind() == JsonView::Kind::null || is_left_out_of_summary(name)) return;
    if (value.kind() < JsonView::Kind::array) return add(name, value.text());
    value.for_each(
        [&](std::string_view key, JsonView inner) { add_json(key.empty() ? name : key, inner); });
  }

  std::string text() const { return join(values_, " · "); }

 private:
  bool is_full() const { return values_.size() == kValuesInSummary; }

  const Envelope& envelope_;
  std::vector<std::string> values_;
};

std::string first_values(const Event& event, const Document& document) {
  FirstValues values(event.envelope);
  const Result<std::string> json = document.body_json();
  if (const Result<JsonView> view =
          json ? JsonView::parse(*json) : Result<JsonView>(json.error())) {
    values.add_json("", *view);
  } else if (event.request.body.find('\0') == std::string::npos) {
    values.add("", without_bom(document.body_text()));
  }
  return values.text();
}

// Nothing if the template or the rule finds no value in this event.
std::optional<std::string> configured_summary(const config::Config& config, const Event& event,
                                              const Document& document) {
  const config::Source* source = config.source(event.source);
  if (source == nullptr) return std::nullopt;
  if (!source->summary) return source->profile.preset->summary.read(document);
  bool has_value = false;
  std::string text = source->summary->render(document, [&](std::string_view value) {
    has_value |= !value.empty();
    return std::string(value);
  });
  return has_value ? std::optional(std::move(text)) : std::nullopt;
}

std::string as_one_line(std::string_view text) {
  std::string line;
  for (const char c : trim(text)) {
    const bool is_space = static_cast<unsigned char>(c) <= ' ';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return to_utf8(utf8_head(line, kLongestSummary)) + (line.size() > kLongestSummary ? "…" : "");
}

Message summary_of_notice(const Document& document) {
  const auto read = [&](const providers::FieldRule& rule) {
    return rule.read(document).value_or("");
  };
  return Message::restore(as_one_line(read("/data/message")), read("/data/message_i18n"));
}

}  // namespace

Message summarize(store::Connection& db, const config::Config& config, EventNumber number) {
  std::optional<Event> event = store::load_event(db, number, store::Load::without_body);
  if (!event) return {};
  std::string& body = event->request.body;
  body = store::load_body_start(db, number, kBytesReadForSummary);
  if (body.size() == kBytesReadForSummary) keep_whole_values(body);

  if (event->source == kScriptSource) {
    return event->envelope.entity ? Message("run.by_trigger", "Run by a trigger")
                                  : Message("run.by_hand", "Run by hand");
  }
  const Document document(*event);
  if (event->source == kNoticeSource) return summary_of_notice(document);
  const std::optional<std::string> configured = configured_summary(config, *event, document);
  return as_one_line(configured ? *configured : first_values(*event, document));
}

}  // namespace ukebako::admin
