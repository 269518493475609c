// Who is asking: tokens, the page's sessions, and the one-time links that start one.
// Safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "admin/guess_throttle.h"
#include "admin/route.h"
#include "admin/session_store.h"

namespace ukebako::admin {

class Access {
 public:
  Access(const Clock& clock, const std::string& data_dir);

  // By the bearer token, or else by the cookie. Throws an ApiException if there is neither, or if
  // it is wrong.
  const config::User& identify(const ApiCall& call);

  std::string sign_in_link(const config::Admin& settings, const config::User& user);

  // Ends the sessions and links of all other users.
  void keep_only(const config::Admin& settings);

  // Signing in and out. They refer to this object.
  Routes routes();

 private:
  const config::User& check_token(const ApiCall& call, std::string_view token);
  Response sign_in(const ApiCall& call);
  Response make_link(const ApiCall& call);
  Response sign_out(const ApiCall& call);

  const Clock& clock_;
  GuessThrottle throttle_;
  SessionStore sessions_;
  SessionStore links_;
};

}  // namespace ukebako::admin
