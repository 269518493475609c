#include "admin/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "model/event.h"
#include "model/trigger.h"

namespace ukebako::admin {
namespace {

using Subject = Criterion::Subject;

constexpr std::size_t kMaxQueryBytes = 2 * kKiB;
constexpr std::size_t kMaxQueryTerms = 32;

// Japanese keyboards and phones type the later ones of each list.
constexpr auto kQuerySpaces = std::to_array<std::string_view>({" ", "\t", "\r", "\n", "　"});
constexpr auto kQueryColons = std::to_array<std::string_view>({":", "："});
constexpr auto kQueryQuotes = std::to_array<std::string_view>({"\"", "“", "”"});

constexpr auto kQueryKeys = std::to_array<std::string_view>(
    {"source", "type", "status", "id", "entity", "after", "before", "is", "reason", "failed",
     "waiting", "destination", "number", "message", "field"});

bool is_query_key(std::string_view key) {
  return std::find(kQueryKeys.begin(), kQueryKeys.end(), key) != kQueryKeys.end();
}

struct Term {
  std::string_view typed;
  std::string key;  // in lower case; empty for a word
  std::string value;
  bool is_negated = false;
  bool is_quoted = false;

  Error error(const Message& complaint) const {
    return {Message("query.term", "In the query, {term} {complaint}", in_quotes(typed), complaint)};
  }
};

// Splitting into terms ----------------------------------------------------------------------------

bool take_any(std::string_view& text, std::span<const std::string_view> prefixes) {
  const auto found = std::ranges::find_if(
      prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

bool is_end_of_term(std::string_view text) { return text.empty() || take_any(text, kQuerySpaces); }

std::string_view take_bare(std::string_view& text) {
  std::size_t length = 0;
  while (!is_end_of_term(text.substr(length))) ++length;
  return std::exchange(text, text.substr(length)).substr(0, length);
}

// Takes `key:` or `-key:`, if the text starts so and is no URL.
void take_key(std::string_view& text, Term& term) {
  const bool is_negated = text.starts_with('-');
  std::string_view rest = text.substr(is_negated ? 1 : 0);
  const std::string lowered = to_lower(rest);
  const std::string key =
      lowered.substr(0, lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
  rest.remove_prefix(key.size());
  if (key.empty() || !take_any(rest, kQueryColons) || rest.starts_with("//")) return;
  term.key = key;
  term.is_negated = is_negated;
  text = rest;
}

// False if a quote is left open.
bool take_value(std::string_view& text, Term& term) {
  std::string_view rest = text;
  if (take_any(rest, kQueryQuotes)) {
    while (!take_any(rest, kQueryQuotes)) {
      if (rest.empty()) return false;
      if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) rest.remove_prefix(1);
      term.value += rest.front();
      rest.remove_prefix(1);
    }
    // Otherwise the quotes are part of a word, as in a piece of pasted JSON: "ref":"main"
    term.is_quoted = is_end_of_term(rest);
  }
  if (term.is_quoted) {
    text = rest;
  } else {
    term.value = take_bare(text);
  }
  return true;
}

// The `/name=` of `field:/name="two words"`, so that only the value needs quotes.
std::string_view take_field_name(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view bare = take_bare(rest);
  const std::size_t sign = bare.find('=');
  if (sign == std::string_view::npos || take_any(rest = bare, kQueryQuotes)) return "";
  text.remove_prefix(sign + 1);
  return bare.substr(0, sign + 1);
}

// Without this, the time in `after:2026-09-24 09:00` would be looked for in bodies.
void take_time_of_day(std::string_view& text, Term& term) {
  std::string_view rest = text;
  while (take_any(rest, kQuerySpaces)) {
  }
  const std::string_view next = take_bare(rest);
  if (!parse_integer(split_once(next, ':').first) || next.find(':') > 2) return;
  term.value.append(" ").append(next);
  text = rest;
}

Result<std::vector<Term>> split_terms(std::string_view text) {
  std::vector<Term> terms;
  while (!text.empty()) {
    if (take_any(text, kQuerySpaces)) continue;
    Term term{.typed = text};
    take_key(text, term);
    const std::string_view field_name = term.key == "field" ? take_field_name(text) : "";
    if (!take_value(text, term)) {
      return term.error(Message("query.open_quote", "opens a quote and does not close it."));
    }
    term.value.insert(0, field_name);
    if (term.key == "after" || term.key == "before") take_time_of_day(text, term);
    term.typed.remove_suffix(text.size());
    terms.push_back(std::move(term));
  }
  return terms;
}

// Their meaning -----------------------------------------------------------------------------------

std::optional<Time> parse_moment(const std::string& typed, const TimeZone& zone, Time now) {
  if (const Result<Duration> age = parse_duration(typed)) return now - *age;
  return parse_date(typed, zone);
}

class FilterBuilder {
 public:
  FilterBuilder(const TimeZone& zone, Time now, const std::optional<QueryNames>& names)
      : zone_(zone), now_(now), names_(names) {}

  Result<> add(const Term& term) {
    if (term.key.empty()) return add_word(term);
    if (!is_query_key(term.key)) {
      return term.error(Message("query.unknown_term",
                                "is not a term.{hint} The terms are {terms}:. To look for it in "
                                "bodies, put it in double quotes.",
                                did_you_mean(term.key, {kQueryKeys.begin(), kQueryKeys.end()}),
                                join(kQueryKeys, ":, ")));
    }
    if (term.value.empty() && !term.is_quoted) {
      return term.error(Message("query.no_value", "needs a value right after its colon."));
    }
    if (term.key == "after" || term.key == "before") return add_moment(term);
    if (term.key == "type") return add_types(term);
    if (term.key == "field") return add_field(term);
    if (term.key == "message") return add_criterion(term, {Subject::message_id, term.value});
    if (term.key == "id") return add_criterion(term, {Subject::event_id, term.value});
    if (term.key == "entity") return add_criterion(term, {Subject::entity, term.value});

    // The remaining values are names, which hold no comma, so a comma makes a list.
    for (const std::string_view name : split(term.value, ',')) {
      if (Result<> added = add_name(term, std::string(name)); !added) return added;
    }
    return Done();
  }

  EventFilter finish() && {
    for (auto& [key, alternatives] : by_key_) filter_.required.push_back(std::move(alternatives));
    return std::move(filter_);
  }

 private:
  Result<> add_word(const Term& term) {
    if (term.typed == "AND" || term.typed == "OR" || term.typed == "NOT") {
      return term.error(
          Message("query.operator",
                  "is not an operator. Different terms must all match, a repeated term matches any "
                  "of its values, and a minus sign before a term excludes it."));
    }
    if (term.typed.starts_with("--")) {
      return term.error(Message("query.option",
                                "looks like an option, which goes before any `--`. To look for it, "
                                "put it in double quotes."));
    }
    // Either reading of `-draft` could act on the wrong events. `-5` is a number.
    if (term.typed.size() > 1 && term.typed[0] == '-' &&
        term.typed.find_first_of("0123456789") != 1) {
      return term.error(Message("query.negated_word",
                                "is a word, and only terms such as -type:ping can be excluded. To "
                                "look for it with its minus sign, put it in double quotes."));
    }
    if (term.value.empty()) {
      return term.error(
          Message("query.empty_word", "is an empty word, which every event would match."));
    }
    filter_.words.push_back(term.value);
    return Done();
  }

  // A comma makes a list, as it does of names. A sender's type may hold one too.
  Result<> add_types(const Term& term) {
    for (const std::string_view type : split(term.value, ',')) {
      if (term.is_quoted || type.empty() || type == term.value) continue;
      criteria_of(term).push_back({Subject::type, std::string(type)});
    }
    return add_criterion(term, {Subject::type, term.value});
  }

  // As with other terms, a field that is repeated matches any of its values.
  Result<> add_field(const Term& term) {
    const auto [name, glob] = split_once(term.value, '=');
    if (name.size() == term.value.size() || name.find_first_of("<>!") != std::string_view::npos) {
      return term.error(Message("query.field",
                                "must give a field and its value, as in field:/amount=1000. A "
                                "query cannot compare values in other ways."));
    }
    const Result<Selector> selector = Selector::parse(name);
    if (!selector) return selector.error();
    std::vector<FieldCriterion>& fields = filter_.fields;
    auto field = std::ranges::find_if(fields, [&](const FieldCriterion& other) {
      return other.selector == *selector && other.is_negated == term.is_negated;
    });
    if (field == fields.end()) field = fields.insert(field, {*selector, {}, term.is_negated});
    field->globs.emplace_back(glob);
    return Done();
  }

  Result<> add_number(const Term& term, std::string_view typed) {
    const auto number = parse_integer(typed.substr(typed.starts_with('#') ? 1 : 0));
    if (!number) {
      return term.error(Message("query.number", "must give an event's number, as in number:135."));
    }
    return add_criterion(term, {Subject::number, std::to_string(*number)});
  }

  Result<> add_moment(const Term& term) {
    if (term.is_negated) {
      return term.error(
          Message("query.negated_time", "cannot be negated. Swap after: and before: instead."));
    }
    const std::optional<Time> moment = parse_moment(term.value, zone_, now_);
    if (!moment) {
      return term.error(Message("query.no_date",
                                "has no date. Write the year first, as in 2026-09-24, 2026/9/24 or "
                                "2026-09-24T09:00:00+09:00, or give an age such as 2h."));
    }
    if (term.key == "after") {
      filter_.from = std::max(*moment, filter_.from.value_or(*moment));
    } else {
      filter_.until = std::min(*moment, filter_.until.value_or(*moment));
    }
    return Done();
  }

  Result<> add_name(const Term& term, const std::string& name) {
    if (name.empty()) return term.error(Message("query.no_name", "lacks a name."));
    if (term.key == "source") return add_known(term, {Subject::source, name});
    if (term.key == "failed") return add_known(term, {Subject::failed_destination, name});
    if (term.key == "waiting") return add_known(term, {Subject::waiting_destination, name});
    if (term.key == "destination") return add_known(term, {Subject::destination, name});
    if (term.key == "number") return add_number(term, name);
    const std::string code = to_lower(name);
    if (term.key == "reason") {
      if (from_name<QuarantineReason>(code)) return add_criterion(term, {Subject::reason, code});
      return term.error(Message("query.unknown_reason",
                                "names no reason for quarantine. The reasons are {reasons}.",
                                join(names_of(QuarantineReason()), ", ")));
    }
    if (code == "quarantined") return add_criterion(term, {Subject::quarantined});
    if (code == "partly_failed") return add_criterion(term, {Subject::partly_failed});
    if (from_name<EventStatus>(code)) return add_criterion(term, {Subject::status, code});
    return term.error(
        Message("query.unknown_state",
                "names no state. The states are {states}, partly_failed and quarantined.",
                join(names_of(EventStatus()), ", ")));
  }

  Result<> add_known(const Term& term, const Criterion& criterion) {
    if (!names_) return add_criterion(term, criterion);
    const bool is_source = criterion.subject == Subject::source;
    const std::vector<std::string>& known = is_source ? names_->sources : names_->destinations;
    if (std::count(known.begin(), known.end(), criterion.value) > 0 ||
        (is_source && criterion.value == kScriptSource)) {
      return add_criterion(term, criterion);
    }
    return term.error(Message(
        "query.unknown_name", "names no {kind}.{hint} The {kind}s are: {names}.",
        is_source ? Message("query.source", "source") : Message("query.destination", "destination"),
        did_you_mean(criterion.value, {known.begin(), known.end()}),
        known.empty() ? Message("query.none", "none") : Message(join(known, ", "))));
  }

  Result<> add_criterion(const Term& term, Criterion criterion) {
    criteria_of(term).push_back(std::move(criterion));
    return Done();
  }

  std::vector<Criterion>& criteria_of(const Term& term) {
    return term.is_negated ? filter_.excluded : by_key_[term.key];
  }

  const TimeZone& zone_;
  const Time now_;
  const std::optional<QueryNames>& names_;
  EventFilter filter_;
  std::map<std::string, std::vector<Criterion>> by_key_;
};

}  // namespace

Result<EventFilter> parse_query(std::string_view query, const TimeZone& zone, Time now,
                                const std::optional<QueryNames>& names) {
  if (query.size() > kMaxQueryBytes) {
    return Error{Message("query.too_long", "The query is longer than {limit}.",
                         format_size(kMaxQueryBytes))};
  }
  const Result<std::vector<Term>> terms = split_terms(without_bom(query));
  if (!terms) return terms.error();
  if (terms->size() > kMaxQueryTerms) {
    return Error{
        Message("query.too_many", "The query has more than {n} words and terms.", kMaxQueryTerms)};
  }
  FilterBuilder builder(zone, now, names);
  for (const Term& term : *terms) {
    if (const Result<> added = builder.add(term); !added) return added.error();
  }
  return std::move(builder).finish();
}

std::vector<std::string_view> bare_words(std::string_view query) {
  std::vector<std::string_view> words;
  if (query.size() > kMaxQueryBytes) return words;
  const Result<std::vector<Term>> terms = split_terms(query);
  if (!terms || terms->size() > kMaxQueryTerms) return words;
  for (const Term& term : *terms) {
    if (!term.is_quoted && !is_query_key(term.key)) words.push_back(term.typed);
  }
  return words;
}

std::optional<Time> parse_date(std::string_view typed, const TimeZone& zone) {
  std::string text = replace_all(replace_all(typed, "日", ""), " ", "T");
  for (const char* separator : {"/", "年", "月"}) text = replace_all(text, separator, "-");
  // The year has four digits and comes first, so that 1/2/26 is refused and not guessed at.
  for (const char* time : {"", "%ET%H:%M", "%ET%H:%M%Ez", "%ET%H:%M:%E*S", "%ET%H:%M:%E*S%Ez"}) {
    if (auto moment = zone.parse(fmt::format("%E4Y-%m-%d{}", time).c_str(), text)) return moment;
  }
  return std::nullopt;
}

}  // namespace ukebako::admin
