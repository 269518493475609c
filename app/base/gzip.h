// Inflating gzip and zlib data under a limit. A pure function, safe from any thread.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace ukebako {

enum class InflateFault { damaged, too_large };

Result<std::string, InflateFault> inflate(std::string_view compressed, std::size_t limit);

}  // namespace ukebako
