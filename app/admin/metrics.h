// `/metrics`, in Prometheus's text format. Labels hold only names from the configuration and codes
// from fixed sets, so no sender can add a series. The route is safe from any thread.
#pragma once

#include <functional>

#include "admin/process_status.h"
#include "admin/route.h"

namespace ukebako::admin {

Routes metrics_routes(std::function<ProcessStatus()> process_status);

}  // namespace ukebako::admin
