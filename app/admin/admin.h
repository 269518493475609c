// The admin port: who may do what, the JSON API, the metrics and the embedded page.
// Safe from any thread. It starts no thread of its own.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "admin/process_status.h"
#include "admin/route.h"

namespace ukebako::admin {

class Admin {
 public:
  // All of these outlive it. `process_status` is called from many threads.
  Admin(const config::LiveConfig& live, store::Store& store, worker::Worker& worker,
        Workbooks& workbooks, const Clock& clock, std::function<ProcessStatus()> process_status);
  ~Admin();

  // The handler of the port's server.
  ServerResponse handle(net::Exchange& exchange);

  // A URL that signs in one browser, once.
  std::string sign_in_link();

  // By the live configuration. They stay ended if the same user and token come back.
  void end_sessions_of_removed_users();

  const Routes& routes() const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

// The reply to `GET /healthz`, on either port.
Response health_response(store::Store& store);

}  // namespace ukebako::admin
