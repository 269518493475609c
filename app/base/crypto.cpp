#include "base/crypto.h"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "base/encoding.h"

namespace ukebako {
namespace {

constexpr std::array<const char*, 5> kHashNames = {"MD5", "SHA1", "SHA256", "SHA384", "SHA512"};

void expect_success(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL failed");
}

const unsigned char* as_bytes(std::string_view text) {
  // OpenSSL takes a null key to mean "keep the previous one".
  return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
}

unsigned char* as_buffer(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

// Looking an algorithm up takes a lock and costs more than hashing a small body, so it is done
// once.
struct Algorithms {
  std::array<EVP_MD*, kHashNames.size()> digests{};
  EVP_MAC* hmac = EVP_MAC_fetch(nullptr, "HMAC", nullptr);

  Algorithms() {
    for (std::size_t i = 0; i < digests.size(); ++i) {
      digests.at(i) = EVP_MD_fetch(nullptr, kHashNames.at(i), nullptr);
    }
  }
};

const Algorithms& algorithms() {
  static const Algorithms fetched;
  return fetched;
}

}  // namespace

std::string digest(Hash hash, std::string_view bytes) {
  std::string result(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  expect_success(EVP_Digest(bytes.data(), bytes.size(), as_buffer(result), &size,
                            algorithms().digests.at(static_cast<std::size_t>(hash)), nullptr));
  result.resize(size);
  return result;
}

std::string hmac(Hash hash, std::string_view key, std::span<const std::string_view> pieces) {
  const std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> context(
      EVP_MAC_CTX_new(algorithms().hmac), EVP_MAC_CTX_free);
  if (!context) throw std::bad_alloc();
  std::string name = kHashNames.at(static_cast<std::size_t>(hash));
  const std::array parameters = {OSSL_PARAM_construct_utf8_string("digest", name.data(), 0),
                                 OSSL_PARAM_construct_end()};
  expect_success(EVP_MAC_init(context.get(), as_bytes(key), key.size(), parameters.data()));
  for (const std::string_view piece : pieces) {
    expect_success(EVP_MAC_update(context.get(), as_bytes(piece), piece.size()));
  }
  std::string result(EVP_MAX_MD_SIZE, '\0');
  std::size_t size = 0;
  expect_success(EVP_MAC_final(context.get(), as_buffer(result), &size, result.size()));
  result.resize(size);
  return result;
}

bool equals_in_constant_time(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  expect_success(RAND_bytes(as_buffer(bytes), static_cast<int>(count)));
  return bytes;
}

std::string random_uuid() {
  std::string bytes = random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);  // version 4
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);  // the RFC 4122 variant
  const std::string hex = to_hex(bytes);
  return fmt::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                     hex.substr(16, 4), hex.substr(20));
}

std::string random_secret() { return "whsec_" + to_base64(random_bytes(32)); }

double random_fraction() {
  std::uint32_t value = 0;
  std::memcpy(&value, random_bytes(sizeof value).data(), sizeof value);
  return value / 0x1p32;
}

}  // namespace ukebako
