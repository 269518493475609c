#include "net/nats/credentials.h"

#include <openssl/evp.h>

#include <cstdint>
#include <memory>
#include <stdexcept>

#include "base/encoding.h"
#include "base/message.h"
#include "base/text.h"

namespace ukebako::net::nats {
namespace {

constexpr std::size_t kPrivateKeySize = 32;
constexpr std::size_t kSignatureSize = 64;

// Empty if the text is not base32.
std::string from_base32(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  std::string bytes;
  std::size_t buffer = 0;
  int bits = 0;
  for (const char c : text) {
    const std::size_t digit = kAlphabet.find(c);
    if (digit == std::string_view::npos) return {};
    buffer = (buffer << 5) | digit;
    bits += 5;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(buffer >> bits);
  }
  return bytes;
}

// CRC-16/XMODEM, with the low byte first.
std::string checksum_of(std::string_view bytes) {
  std::uint16_t crc = 0;
  for (const char c : bytes) {
    crc ^= static_cast<unsigned char>(c) << 8;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
  }
  return {static_cast<char>(crc), static_cast<char>(crc >> 8)};
}

// A seed is two bytes that say what it is for, the key, and a checksum of both.
std::optional<std::string> key_of_seed(std::string_view seed) {
  constexpr std::size_t kPrefixSize = 2;
  const std::string bytes = from_base32(seed);
  const std::string checked = bytes.substr(0, kPrefixSize + kPrivateKeySize);
  if (checked.size() < kPrefixSize + kPrivateKeySize || bytes != checked + checksum_of(checked)) {
    return std::nullopt;
  }
  return checked.substr(kPrefixSize);
}

std::string_view line_starting_with(std::string_view file, std::string_view start) {
  for (const std::string_view line : split(file, '\n')) {
    if (trim(line).starts_with(start)) return trim(line);
  }
  return {};
}

const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

Result<UserKey> UserKey::parse(std::string_view file) {
  const std::string_view jwt = line_starting_with(file, "eyJ");  // {" in base64
  const std::string_view seed = line_starting_with(file, "SU");  // the seed of a user
  if (jwt.empty() || seed.empty()) {
    return Error{Message("nats.not_credentials",
                         "This is not a NATS credentials file, which holds a user's JWT and seed. "
                         "`nsc generate creds` makes one.")};
  }
  std::optional<std::string> key = key_of_seed(seed);
  if (!key) {
    return Error{Message("nats.bad_seed",
                         "The seed in the credentials file is damaged. Copy the file again.")};
  }
  return UserKey{std::string(jwt), *std::move(key)};
}

std::string UserKey::sign(std::string_view nonce) const {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, as_unsigned(private_key),
                                   private_key.size()),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  std::string signature(kSignatureSize, '\0');
  std::size_t size = signature.size();
  if (!key || !context ||
      EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     as_unsigned(nonce), nonce.size()) != 1) {
    throw std::runtime_error("OpenSSL failed");
  }
  return to_base64url(signature);
}

}  // namespace ukebako::net::nats
