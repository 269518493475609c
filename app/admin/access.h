// Who is asking: tokens, the page's sessions, and the one-time links that start one.
// Safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "admin/guess_throttle.h"
#include "admin/passes.h"
#include "admin/route.h"

namespace ukebako::admin {

class Access {
 public:
  Access(const Clock& clock, const std::string& data_dir);

  // By the bearer token, or else by the cookie. Throws an ApiError if there is neither, or if it
  // is wrong.
  Role identify(const Call& call);

  std::string sign_in_link(const config::Admin& settings);

  // Signing in and out. They refer to this object.
  Routes routes();

 private:
  Role check_token(const Call& call, std::string_view token);
  Response sign_in(const Call& call);
  Response sign_out(const Call& call);

  const Clock& clock_;
  GuessThrottle throttle_;
  Passes sessions_;
  Passes links_;
};

}  // namespace ukebako::admin
