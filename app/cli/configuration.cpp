#include "cli/configuration.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <iostream>

#include "config/lenient.h"
#include "server/loader.h"
#include "server/service_user.h"

namespace ukebako::cli {
namespace {

using LoadedConfig = std::shared_ptr<const config::Config>;

}  // namespace

std::optional<std::string> named_configuration(const Arguments& arguments) {
  if (auto given = arguments.find("--config")) return given;
  const char* named = std::getenv("UKEBAKO_CONFIG");  // NOLINT(concurrency-mt-unsafe)
  return named != nullptr && *named != '\0' ? std::optional<std::string>(named) : std::nullopt;
}

std::string configuration_path(const Arguments& arguments) {
  if (const auto named = named_configuration(arguments)) return *named;
  for (const char* usual : {"ukebako.toml", "/etc/ukebako/ukebako.toml"}) {
    if (access(usual, F_OK) == 0) return usual;
    if (errno == EACCES && *usual == '/') {
      throw UsageException(
          "You may not read {}. Use sudo, or name another configuration "
          "with --config.",
          usual);
    }
  }
  throw UsageException(
      "There is no ukebako.toml here or in /etc/ukebako. Write one with `ukebako init`, "
      "or name one with --config.");
}

LoadedConfig load_configuration(const Arguments& arguments,
                                const std::vector<std::string>& settings,
                                const config::Secrets& secrets) {
  const std::string path = configuration_path(arguments);
  const auto loaded = config::load_settings(path, settings, secrets);
  if (!loaded) server::refuse_configuration(config::describe(loaded.error()));
  if (!loaded->passed_over.empty()) {
    std::cerr << fmt::format(
        "warning: {} has errors in settings that this command does not use. Run `ukebako check`.\n",
        path);
  }
  if (secrets.scope == config::Secrets::Scope::admin && loaded->config->admin.tokens().empty()) {
    throw ExitException(
        fmt::format("The server is not running: it has never run on {}. Start it with "
                    "`ukebako serve`.",
                    loaded->config->data_dir));
  }
  return loaded->config;
}

LoadedConfig load_as_server(const Arguments& arguments) {
  const std::string path = configuration_path(arguments);
  server::become_service_user(path);
  const auto loaded = config::load(path, config::Secrets::all(), server::find_script_problems);
  if (!loaded) server::refuse_configuration(config::describe(loaded.error()));
  return *loaded;
}

}  // namespace ukebako::cli
