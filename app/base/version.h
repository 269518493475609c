// The version of this build. Safe from any thread.
#pragma once

#include <string_view>

namespace ukebako {

std::string_view version();

}  // namespace ukebako
