// The keys of a `script` destination. Immutable once loaded, so safe from any thread.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/calendar.h"
#include "config/kinds/kind.h"
#include "model/script_sources.h"
#include "model/trigger.h"
#include "net/client/client_policy.h"
#include "sheets/locale.h"

namespace ukebako::config {

struct ScriptKind {
  struct Property {
    std::string value;
    bool is_secret = false;
  };

  ScriptSources sources;  // empty unless the load reads scripts
  std::map<std::string, Property> properties;
  std::string book;
  std::map<std::string, std::string> books;  // by spreadsheet id; any other id opens `book`
  bool has_book_for_each_id = false;         // in place of `books`
  std::optional<Locale> locale;
  TimeZone time_zone;  // the configuration's
  ConfiguredTriggers triggers;
  std::vector<std::string> sheets;
  net::ClientPolicy policy;

  static constexpr KindTraits kTraits{.name = "script", .timeout = 6min, .retries = false};
  static ScriptKind read(Table& table, const Config& config, const Destination& destination);
  bool uses_book(std::string_view name) const;
};

}  // namespace ukebako::config
