// What never changes while the server runs: the page's files, and two descriptions.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "admin/route.h"
#include "base/crypto.h"
#include "base/embedded.h"
#include "model/japanese.h"
#include "providers/describe.h"

namespace ukebako::admin {
namespace {

std::string page_file_type(std::string_view path) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{".html", "text/html; charset=utf-8"},
       {".js", "text/javascript; charset=utf-8"},
       {".css", "text/css; charset=utf-8"},
       {".json", "application/json"},
       {".svg", "image/svg+xml"}});
  const auto* const found = std::find_if(
      kTypes.begin(), kTypes.end(), [&](const auto& type) { return path.ends_with(type.first); });
  return std::string(found == kTypes.end() ? "application/octet-stream" : found->second);
}

// The browser asks each time whether its copy is still good, so an upgrade shows at once.
Route file_route(std::string path, std::optional<Role> needs, const EmbeddedFile& file) {
  const std::string tag = fmt::format("\"{}\"", to_hex(sha256(file.content)).substr(0, 16));
  const Headers headers = {
      {"Content-Type", page_file_type(file.path)}, {"Cache-Control", "no-cache"}, {"ETag", tag}};
  return {"GET", std::move(path), needs, [&file, tag, headers](const ApiCall& call) {
            // A proxy that compresses puts W/ before the tag.
            const auto known = call.request.headers.find("If-None-Match").value_or("");
            return known.ends_with(tag) ? Response{304, headers}
                                        : Response{200, headers, std::string(file.content)};
          }};
}

Response list_providers(const ApiCall& /*call*/) {
  return json_response(200, providers::hmac_presets_json());
}

const EmbeddedFile& japanese_file() {
  static const std::string content = to_text(Json(japanese_patterns()));
  static const EmbeddedFile file{"ja.json", content};
  return file;
}

}  // namespace

Routes page_routes() {
  Routes routes = {{"GET", "/api/providers", Role::viewer, list_providers}};
  for (const EmbeddedFile& file : embedded::api_files()) {
    routes.push_back(file_route(fmt::format("/api/{}", file.path), Role::viewer, file));
  }
  // The page holds no data, and has to load before anyone can sign in.
  routes.push_back(file_route("/locales/ja.json", kAnyone, japanese_file()));
  for (const EmbeddedFile& file : embedded::web_files()) {
    routes.push_back(file_route(fmt::format("/{}", file.path), kAnyone, file));
    if (file.path == "index.html") routes.push_back(file_route("/", kAnyone, file));
  }
  return routes;
}

}  // namespace ukebako::admin
