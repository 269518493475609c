// How a client proves itself to a NATS server. Immutable values, so safe from any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace ukebako::net::nats {

// What a .creds file holds: a user's JWT, and the key (an "nkey") that it names.
struct UserKey {
  std::string jwt;
  std::string private_key;  // Ed25519, as raw bytes

  // An error repeats no part of the file.
  static Result<UserKey> parse(std::string_view file);

  // The answer to a server's challenge, in base64url.
  std::string sign(std::string_view nonce) const;
};

// At most one way is set: a key, a token, or a user and a password.
struct Credentials {
  std::optional<UserKey> key;
  std::string token;
  std::string user;
  std::string password;

  bool empty() const { return !key && token.empty() && user.empty(); }
};

}  // namespace ukebako::net::nats
