// `renamed_from`, for sources and books. The worker moves a destination's own state, since
// attempts may be running.
#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "base/log.h"
#include "base/text.h"
#include "base/utf8.h"
#include "store/names.h"
#include "upkeep/concerns.h"
#include "upkeep/upkeep.h"

namespace ukebako::upkeep {
namespace {

void move_source(store::Store& store, store::Renaming names, std::vector<std::string>& warnings) {
  using store::Connection;
  if (!store.read([&](Connection& db) { return store::has_source_state(db, names.from); })) return;
  log::info("Moving what is stored for the source {} to {}.", names.from, names.to);
  store.write_or_throw([&](Connection& db) { begin_source_move(db, names); });
  for (std::optional<EventNumber> after = 0; after;) {
    after =
        store.write_or_throw([&](Connection& db) { return move_some_events(db, names, *after); });
  }
  for (std::optional<std::string> after = ""; after;) {
    after = store.write_or_throw(
        [&](Connection& db) { return move_some_tombstones(db, names, *after); });
  }
  store.write_or_throw([&](Connection& db) { store::end_source_move(db, names.from); });

  for (const store::NameInUse& left : store.read(store::stored_source_names)) {
    if (left.name != names.from) continue;
    warnings.push_back(fmt::format("The source {} keeps {}, since {} has the same ids already.",
                                   names.from, counted(left.count, "event"), names.to));
  }
}

bool uses_book(const config::Destination& destination, std::string_view book) {
  if (const auto* sheet = std::get_if<config::SheetKind>(&destination.kind)) {
    return sheet->book == book;
  }
  const auto* script = std::get_if<config::ScriptKind>(&destination.kind);
  return script != nullptr &&
         (script->book == book || std::any_of(script->books.begin(), script->books.end(),
                                              [&](const auto& id) { return id.second == book; }));
}

// A book that is named after its destination follows it, unless something still writes to it.
void move_own_book(store::Store& store, const config::Config& config,
                   const config::Destination& destination, std::vector<std::string>& warnings) {
  const store::Renaming names{*destination.renamed_from, destination.name};
  const bool is_still_used =
      std::any_of(config.destinations.begin(), config.destinations.end(),
                  [&](const auto& entry) { return uses_book(entry.second, names.from); });
  if (!uses_book(destination, names.to) || is_still_used) return;
  for (const std::string& sheet :
       store.write_or_throw([&](store::Connection& db) { return move_book(db, names); })) {
    warnings.push_back(fmt::format("The book {} keeps its sheet {}, since {} has one of that name.",
                                   names.from, in_quotes(sheet), names.to));
  }
}

}  // namespace

Result<std::vector<std::string>> reconcile_names(store::Store& store,
                                                 const config::Config& config) try {
  std::vector<std::string> warnings;
  for (const auto& [name, destination] : config.destinations) {
    if (destination.renamed_from) move_own_book(store, config, destination, warnings);
  }
  for (const auto& [name, source] : config.sources) {
    if (source.renamed_from) move_source(store, {*source.renamed_from, name}, warnings);
  }
  for (const Concern& concern :
       store.read([&](store::Connection& db) { return concerns_about_names(db, config); })) {
    warnings.push_back(concern.fact + ' ' + concern.remedy);
  }
  return warnings;
} catch (const std::exception& fault) {
  return Error{fmt::format("Cannot move stored state to its new name: {}", fault.what())};
}

}  // namespace ukebako::upkeep
