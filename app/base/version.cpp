#include "base/version.h"

namespace ukebako {

std::string_view version() { return UKEBAKO_VERSION; }

}  // namespace ukebako
