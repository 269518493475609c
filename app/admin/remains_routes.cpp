// The route that tells where a query's words may still be after an erasure.
#include <algorithm>
#include <filesystem>

#include "admin/api_response.h"
#include "admin/json_body.h"
#include "admin/route.h"
#include "store/remains.h"

namespace ukebako::admin {
namespace {

// Sorted. A folder that cannot be read has none.
std::vector<std::string> files_named(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Json remaining_rows_json(const store::Remains::BySheet& sheets) {
  return array_of(sheets, [](const auto& entry) {
    return Json{{"book", entry.first.first},
                {"sheet", entry.first.second},
                {"count", entry.second.count},
                {"numbers", entry.second.first}};
  });
}

Response show_remains(const ApiCall& call) {
  const QueryWords words(call.filter(JsonBody(call.request, {"q"}).required_text("q")));
  const store::Remains remains = store::find_remains(call.store, words);
  const auto values = [](const auto& entry) {
    return Json{{"destination", entry.first}, {"count", entry.second}};
  };
  const auto name = [](const auto& sheet) {
    return Json{{"book", sheet.first}, {"sheet", sheet.second}};
  };
  const std::optional<config::Backup>& backup = call.config.backup;
  return api_response(
      {{"has_words", !words.empty()},
       {"events", {{"count", remains.events.count}, {"numbers", remains.events.first}}},
       {"rows", remaining_rows_json(remains.rows)},
       {"replaced_sheets", remaining_rows_json(remains.replaced_rows)},
       {"sheet_names", array_of(remains.sheet_names, name)},
       {"script_values", array_of(remains.script_values, values)},
       {"entities", remains.entities},
       {"backups", backup ? files_named(backup->dir, "ukebako-") : std::vector<std::string>()},
       {"uploads_backups", backup && backup->upload},
       {"copies", files_named(call.config.data_dir, "ukebako.db.")}});
}

}  // namespace

Routes remains_routes() {
  // Not a GET, since a proxy would log the query.
  return {{"POST", "/api/remains", Role::admin, show_remains, kNotAudited}};
}

}  // namespace ukebako::admin
