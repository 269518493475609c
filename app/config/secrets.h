// Secrets: from `{ env = }`, `{ file = }` or `{ credential = }` to their values. No fault repeats a
// value. For one thread.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/setting.h"

namespace ukebako::config {

// The form is always checked, but the value is fetched only if `is_needed`.
std::optional<std::string> read_secret(const Setting& setting, bool is_needed);

// One secret or a list of them. `check` says why a value is of no use.
std::vector<std::string> read_secrets(const Setting& setting, bool is_needed,
                                      const std::function<Result<>(std::string_view)>& check = {});

// A value that may be written out, or else given as a secret that only a full load needs.
std::optional<std::string> read_text_or_secret(const Setting& setting);

// A secret from a file, less a byte order mark and a final line end.
Result<std::string> read_secret_file(const std::string& path);

}  // namespace ukebako::config
