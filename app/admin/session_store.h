// Random secrets that stand for a token for a while: sessions, and the codes of sign-in links.
// They live in memory, so that signing in works while the disk is full. Safe from any thread.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/function_ref.h"
#include "base/mutex.h"

namespace ukebako::admin {

class SessionStore {
 public:
  // A copy in `file`, if there is one, carries them over a restart. It holds no secret or token.
  SessionStore(const Clock& clock, Duration lifetime, std::string file = {});

  // Each group, which is one word, has a limited number of secrets. One more ends its oldest.
  std::string issue(std::string_view token, std::string_view group);

  // Whether a secret stands for this token. take() also ends the secret.
  bool holds(std::string_view secret, std::string_view token);
  bool take(std::string_view secret, std::string_view token);

  void end_groups(FunctionRef<bool(std::string_view group)> is_gone);

 private:
  struct Entry {
    std::string digest_of_token;  // the HMAC of the token under the secret
    std::string group;
    Time ends_at;
  };

  std::deque<Entry>::iterator locate(std::string_view secret, std::string_view token)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void save() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  const Duration lifetime_;
  const std::string file_;
  Mutex mutex_;
  std::deque<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // oldest first
};

}  // namespace ukebako::admin
