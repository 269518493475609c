// Loads a configuration that a test needs to be free of faults. Safe from any thread.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "config/load.h"

namespace ukebako::test {

inline std::shared_ptr<const config::Config> good_config(const std::string& path) {
  const auto loaded = config::load(path);
  if (!loaded) throw std::runtime_error(config::describe(loaded.error()));
  return *loaded;
}

}  // namespace ukebako::test
