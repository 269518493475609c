// Digests, HMAC and randomness from OpenSSL, on raw bytes. Safe from any thread.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ukebako {

enum class Hash { md5, sha1, sha256, sha384, sha512 };

std::string digest(Hash hash, std::string_view bytes);
inline std::string sha256(std::string_view bytes) { return digest(Hash::sha256, bytes); }

// The message comes in pieces so that a large body is never copied to be signed.
std::string hmac(Hash hash, std::string_view key, std::span<const std::string_view> pieces);
inline std::string hmac(Hash hash, std::string_view key, std::string_view message) {
  return hmac(hash, key, std::span(&message, 1));
}

// Takes a time that depends on the lengths alone.
bool equals_in_constant_time(std::string_view a, std::string_view b);

std::string random_bytes(std::size_t count);
std::string random_uuid();
std::string random_secret();  // `whsec_` and the base64 of 32 bytes
double random_fraction();     // from 0 up to 1

}  // namespace ukebako
