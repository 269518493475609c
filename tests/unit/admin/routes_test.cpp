// The table of routes. tests/e2e/roles.test.js tries each described operation with each role, so no
// route may be missing from the description.
#include <catch2/catch.hpp>
#include <set>

#include "admin/admin.h"
#include "base/embedded.h"
#include "base/json.h"
#include "base/text.h"
#include "store/sheets.h"
#include "support/temp_dir.h"
#include "worker/worker.h"

namespace ukebako::admin {
namespace {

std::set<std::string> described_operations() {
  std::set<std::string> operations;
  for (const EmbeddedFile& file : embedded::api_files()) {
    const Json description = Json::parse(file.content);
    for (const auto& path : description.at("paths").items()) {
      for (const auto& method : path.value().items()) {
        operations.insert(method.key() + ' ' + path.key());
      }
    }
  }
  return operations;
}

TEST_CASE("every route is described, or is a file of the page") {
  const test::TempDir dir;
  config::LiveConfig live(std::make_shared<config::Config>(config::Config{.data_dir = dir.path()}));
  const auto store = *store::Store::open({.data_dir = dir.path()});
  const auto workbooks = store::make_workbooks(store->readers());
  worker::Worker worker(live, *store, *workbooks, system_clock(), {});
  const Admin admin(live, *store, worker, *workbooks, system_clock(), {});

  std::set<std::string> expected = described_operations();
  expected.erase("get /healthz");  // answered before any route
  expected.insert({"get /", "get /locales/ja.json"});
  for (const EmbeddedFile& file : embedded::web_files()) {
    expected.insert("get /" + std::string(file.path));
  }

  for (const Route& route : admin.routes()) {
    const std::string operation = to_lower(route.method) + ' ' + route.path;
    INFO(operation);
    CHECK(expected.erase(operation) == 1);
  }
  CAPTURE(expected);
  CHECK(expected.empty());
}

}  // namespace
}  // namespace ukebako::admin
