// The configuration as a validated value: defaults filled in, paths absolute, secrets resolved.
// Immutable once loaded, so safe from any thread.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/calendar.h"
#include "base/log.h"
#include "base/message.h"
#include "base/mutex.h"
#include "base/units.h"
#include "config/destination.h"
#include "config/source.h"
#include "model/audit.h"
#include "net/address.h"

namespace ukebako::config {

struct Port {
  net::Endpoint listen;
  std::string public_url;  // with no final slash; empty if not given
  std::string tls_cert;    // both paths, or both empty
  std::string tls_key;

  // public_url, or else the URL at which this machine reaches the port.
  std::string url() const;
  std::string local_url() const;
};

struct Intake : Port {
  std::vector<net::AddressRange> trusted_proxies;
  std::size_t max_body = 25 * kMiB;
};

// In rising order. Each may do what those before it may, except that `sheets` edits its books.
enum class Role { sheets, viewer, admin };
constexpr auto names_of(Role /*tag*/) {
  return std::to_array<std::string_view>({"sheets", "viewer", "admin"});
}

struct User {
  std::string name;
  Role role = Role::sheets;
  std::vector<std::string> tokens;           // any may match
  std::set<std::string, std::less<>> books;  // of a `sheets` user

  bool sees_events() const { return role != Role::sheets; }
  bool sees_book(std::string_view book) const { return sees_events() || books.contains(book); }
};

struct Admin : Port {
  // With `admin` always, and with `viewer` if there is a `viewer_token`.
  std::map<std::string, User, std::less<>> users = {{kAdminUser, {kAdminUser, Role::admin}}};

  // Those of `admin`. If the file names none, it is empty until the server has generated one.
  const std::vector<std::string>& tokens() const { return users.at(kAdminUser).tokens; }
};

// No value means for ever.
struct Retention {
  std::optional<Duration> succeeded = 30 * 24h;
  std::optional<Duration> failed = 90 * 24h;
  std::optional<Duration> ids = 180 * 24h;
  std::optional<Duration> audit = 365 * 24h;
  std::size_t min_free_space = 256 * kMiB;
};

struct Backup {
  struct Upload {
    CommandKind command;  // whose variables are all text
    Duration timeout = 1h;
  };

  std::string dir;
  Duration every = 24h;
  int keep = 7;
  std::optional<Upload> upload;
};

struct Config {
  std::string path;  // of the file
  std::string data_dir;
  TimeZone time_zone;
  log::Level log_level = log::Level::info;
  std::vector<std::string> sendmail;  // the command that MailApp uses
  Intake intake;
  Admin admin;
  std::map<std::string, Source, std::less<>> sources;
  std::map<std::string, Destination, std::less<>> destinations;
  Retention retention;
  std::optional<Backup> backup;
  std::vector<Message> warnings;  // about the file, each as FILE:LINE: MESSAGE

  // Where its sender posts. The query of its own `url` may be a secret, so an ellipsis stands for
  // it.
  std::string url_to_register(const Source& source) const;

  const Source* source(std::string_view name) const;
  const Destination* destination(std::string_view name) const;
};

// The configuration in force. Work takes a snapshot and keeps it until it is done, so that a
// reload never changes anything under it. Safe from any thread.
class LiveConfig {
 public:
  explicit LiveConfig(std::shared_ptr<const Config> config) : config_(std::move(config)) {}

  std::shared_ptr<const Config> get() const {
    const MutexLock lock(mutex_);
    return config_;
  }

  void set(std::shared_ptr<const Config> config) {
    const MutexLock lock(mutex_);
    config_.swap(config);
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<const Config> config_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ukebako::config
