#include "admin/passes.h"

#include <algorithm>

#include "base/crypto.h"
#include "base/encoding.h"

namespace ukebako::admin {

std::string Passes::issue(const std::string& token, SteadyTime now) {
  constexpr std::ptrdiff_t kMaxPerToken = 100;
  std::string pass = to_hex(random_bytes(20));
  const std::lock_guard lock(mutex_);
  const auto has_token = [&](const Entry& entry) { return entry.token == token; };
  if (std::count_if(entries_.begin(), entries_.end(), has_token) == kMaxPerToken) {
    entries_.erase(std::find_if(entries_.begin(), entries_.end(), has_token));
  }
  entries_.push_back({sha256(pass), token, now + lifetime_});
  return pass;
}

std::optional<std::string> Passes::find(std::string_view pass, SteadyTime now) {
  const std::lock_guard lock(mutex_);
  const auto entry = locate(pass, now);
  return entry == entries_.end() ? std::nullopt : std::optional(entry->token);
}

std::optional<std::string> Passes::take(std::string_view pass, SteadyTime now) {
  const std::lock_guard lock(mutex_);
  const auto entry = locate(pass, now);
  if (entry == entries_.end()) return std::nullopt;
  std::string token = std::move(entry->token);
  entries_.erase(entry);
  return token;
}

std::deque<Passes::Entry>::iterator Passes::locate(std::string_view pass, SteadyTime now) {
  while (!entries_.empty() && entries_.front().ends_at <= now) entries_.pop_front();
  const std::string digest = sha256(pass);
  return std::find_if(entries_.begin(), entries_.end(),
                      [&](const Entry& entry) { return entry.digest == digest; });
}

}  // namespace ukebako::admin
