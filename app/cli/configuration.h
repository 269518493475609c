// Finding and loading the configuration for a command. For the main thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/subcommand.h"
#include "config/load.h"

namespace ukebako::cli {

// --config, or else $UKEBAKO_CONFIG.
std::optional<std::string> named_configuration(const Arguments& arguments);

// That, or else ./ukebako.toml, or else /etc/ukebako/ukebako.toml.
// This and the three after it throw a ExitException with status 2.
std::string configuration_path(const Arguments& arguments);

// For a command that uses only `settings`: see config::load_settings(). With Secrets::admin(),
// `admin.tokens()` is not empty.
std::shared_ptr<const config::Config> load_configuration(
    const Arguments& arguments,
    const std::vector<std::string>& settings = {"data_dir", "time_zone"},
    const config::Secrets& secrets = config::Secrets::none());

// In full, after become_service_user(): it can read just what the server can.
std::shared_ptr<const config::Config> load_as_server(const Arguments& arguments);

}  // namespace ukebako::cli
