// Every part of a running ukebako, wired together, started and stopped in the right order.
// For the main thread, but for await_writer().
#pragma once

#include <memory>
#include <string>

#include "admin/admin.h"
#include "base/mutex.h"
#include "intake/intake.h"
#include "server/listeners.h"
#include "server/loader.h"
#include "server/reload_socket.h"
#include "sheets/workbook.h"
#include "upkeep/catch_up.h"
#include "upkeep/upkeep.h"
#include "worker/worker.h"

namespace ukebako::server {

class Server {
 public:
  // Takes the data folder and the ports, or throws a ExitException. Nothing runs until start().
  Server(const std::shared_ptr<const config::Config>& config, const Loader& loader);

  // `loaded` is where that configuration came from.
  void start(const Loader::Loaded& loaded);

  // Puts the file in force if it is sound, and otherwise keeps what is running. `by` is for the
  // audit log.
  ReloadResult reload(const std::string& by);

  // Lets running attempts finish for a while, then answers the requests that have come.
  void stop();

  // Returns once the writer has taken a turn. Safe from any thread.
  void await_writer() { store_->health(); }

  std::string sign_in_link() { return admin_.sign_in_link(); }

 private:
  intake::Hooks intake_hooks();
  Notify notifier();
  store::RaiseNotice notice_raiser();
  admin::ProcessStatus process_status() const;
  void apply_configuration(const config::Config& config);
  std::vector<std::string> put_in_force(const Loader::Loaded& loaded);
  void audit_reload(const std::string& by, const config::Config& before, bool is_refused);
  void note_origin(const Loader::Loaded& loaded);

  const Loader& loader_;
  const Clock& clock_ = system_clock();
  config::LiveConfig live_;

  mutable Mutex mutex_;
  admin::ProcessStatus status_ ABSL_GUARDED_BY(mutex_);

  // Each part uses only those above it.
  const std::unique_ptr<store::Store> store_;
  Listeners listeners_;
  const std::unique_ptr<Workbooks> workbooks_;
  worker::Worker worker_;
  intake::Intake intake_;
  admin::Admin admin_;
  upkeep::Upkeep upkeep_;
  upkeep::CatchUp catch_up_;
  net::HttpServer intake_port_;
  net::HttpServer admin_port_;
};

}  // namespace ukebako::server
