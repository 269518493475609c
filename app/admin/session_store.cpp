#include "admin/session_store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

namespace ukebako::admin {
namespace {

std::string session_digest(std::string_view secret, std::string_view token) {
  return to_hex(hmac(Hash::sha256, secret, token));
}

}  // namespace

SessionStore::SessionStore(const Clock& clock, Duration lifetime, std::string file)
    : clock_(clock), lifetime_(lifetime), file_(std::move(file)) {
  const Result<std::string> text = read_file(file_);
  if (!text) return;
  for (const std::string_view line : split(*text, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (const auto end = fields.size() == 3 ? parse_integer(fields[2]) : std::nullopt) {
      entries_.push_back({std::string(fields[0]), std::string(fields[1]), from_unix_ms(*end)});
    }
  }
}

std::string SessionStore::issue(std::string_view token, std::string_view group) {
  constexpr std::ptrdiff_t kMaxPerGroup = 100;
  std::string secret = to_hex(random_bytes(20));
  const MutexLock lock(mutex_);
  const auto is_in_group = [&](const Entry& entry) { return entry.group == group; };
  if (std::count_if(entries_.begin(), entries_.end(), is_in_group) >= kMaxPerGroup) {
    entries_.erase(std::find_if(entries_.begin(), entries_.end(), is_in_group));
  }
  entries_.push_back({session_digest(secret, token), std::string(group), clock_.now() + lifetime_});
  save();
  return secret;
}

bool SessionStore::holds(std::string_view secret, std::string_view token) {
  const MutexLock lock(mutex_);
  const auto entry = locate(secret, token);
  return entry != entries_.end();
}

bool SessionStore::take(std::string_view secret, std::string_view token) {
  const MutexLock lock(mutex_);
  const auto entry = locate(secret, token);
  if (entry == entries_.end()) return false;
  entries_.erase(entry);
  save();
  return true;
}

void SessionStore::end_groups(FunctionRef<bool(std::string_view group)> is_gone) {
  const MutexLock lock(mutex_);
  if (std::erase_if(entries_, [&](const Entry& entry) { return is_gone(entry.group); }) > 0) save();
}

std::deque<SessionStore::Entry>::iterator SessionStore::locate(std::string_view secret,
                                                               std::string_view token) {
  std::erase_if(entries_, [now = clock_.now()](const Entry& it) { return it.ends_at <= now; });
  const std::string digest_of_token = session_digest(secret, token);
  return std::find_if(entries_.begin(), entries_.end(), [&](const Entry& it) {
    return equals_in_constant_time(it.digest_of_token, digest_of_token);
  });
}

// The old copy goes first. Whatever fails then, a session that was ended cannot come back.
void SessionStore::save() const {
  if (file_.empty()) return;
  std::string text;
  for (const Entry& entry : entries_) {
    text +=
        fmt::format("{} {} {}\n", entry.digest_of_token, entry.group, to_unix_ms(entry.ends_at));
  }
  unlink(file_.c_str());
  const Result<> written = create_file(file_, text);
  const Result<> synced = sync_path(std::filesystem::absolute(file_).parent_path());
  if (written && synced) return;
  log::warning("A restart may sign everyone out of the web UI. {}",
               (written ? synced : written).error().message);
}

}  // namespace ukebako::admin
