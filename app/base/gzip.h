// Inflating gzip and zlib data. A pure function, safe from any thread.
#pragma once

#include <string_view>

#include "base/function_ref.h"

namespace ukebako {

// Hands the content to `take` piece by piece, so that the caller can stop at a limit by returning
// false. Returns whether the data was sound and all of it was taken.
bool inflate(std::string_view compressed, FunctionRef<bool(std::string_view piece)> take);

}  // namespace ukebako
