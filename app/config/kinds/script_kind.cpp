#include "config/kinds/script_kind.h"

#include <algorithm>
#include <array>

#include "base/message.h"
#include "config/kinds/script_files.h"
#include "config/kinds/target.h"
#include "config/secrets.h"
#include "config/sections/sections.h"

namespace ukebako::config {
namespace {

void read_books(const Setting& books, ScriptKind& script) {
  if (books.is(TomlValue::Kind::string)) {
    script.has_book_for_each_id =
        books.one_of(std::to_array<std::string_view>({"each"})).has_value();
    return;
  }
  for (const Setting& entry : books.members()) {
    if (const auto book = read_sheet_name(entry)) script.books[entry.key()] = *book;
  }
}

ConfiguredTriggers read_triggers(const Setting& setting) {
  ConfiguredTriggers triggers;
  for (const Setting& entry : setting.members()) {
    const std::optional<std::string> schedule = entry.scalar();
    if (schedule && entry.accept(check_function_name(entry.key())) &&
        entry.accept(check_schedule(*schedule))) {
      triggers[entry.key()] = *schedule;
    }
  }
  return triggers;
}

// What a script writes is cleared of secrets, and a short one also occurs by chance.
void check_masked_secrets(Table& table, const ScriptKind& script, const Config& config,
                          const Destination& destination) {
  constexpr std::size_t kShortestUnlikely = 12;
  const auto check = [&](std::string_view key, const std::string& name, std::string_view secret) {
    if (secret.empty() || secret.size() >= kShortestUnlikely) return;
    table[key].warn(
        Message("secret.short",
                "The secret of {name} is short enough to occur in ordinary text, where cells and "
                "replies would get [secret] in its place. Use {n} characters or more.",
                name, kShortestUnlikely));
  };
  for (const auto& [name, property] : script.properties) {
    if (property.is_secret) check("properties", name, property.value);
  }
  for (const std::string& name : destination.from) {
    const Source* source = config.source(name);
    if (source == nullptr || !source->profile.takes_url_token()) continue;
    for (const std::string& secret : source->profile.secrets) check("from", name, secret);
  }
}

}  // namespace

ScriptKind ScriptKind::read(Table& table, const Config& config, const Destination& destination) {
  ScriptKind script;
  script.sources = read_script_sources(table).value_or(ScriptSources());
  for (const Setting& entry : table["properties"].members()) {
    script.properties[entry.key()] = {read_text_or_secret(entry).value_or(""),
                                      names_a_secret(entry)};
  }
  script.book = read_sheet_name(table["book"]).value_or(destination.name);
  read_books(table["books"], script);
  script.locale = table["locale"].choice<Locale>();
  for (const Setting& item : table["sheets"].items()) {
    if (const auto sheet = read_sheet_name(item)) script.sheets.push_back(*sheet);
  }
  script.triggers = read_triggers(table["triggers"]);
  script.time_zone = config.time_zone;
  script.policy = read_policy(table);

  LoadContext& context = table.whole().context();
  if (context.check_script) {
    for (Problem& problem : context.check_script(script)) {
      problem.setting = table["files"].name();
      context.problems.push_back(std::move(problem));
    }
  }
  check_masked_secrets(table, script, config, destination);
  return script;
}

bool ScriptKind::uses_book(std::string_view name) const {
  const auto maps_to_it = [&](const auto& entry) { return entry.second == name; };
  return has_book_for_each_id || book == name ||
         std::any_of(books.begin(), books.end(), maps_to_it);
}

}  // namespace ukebako::config
