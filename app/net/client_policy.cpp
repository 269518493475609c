#include "net/client_policy.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace ukebako::net {
namespace {

enum class Reach { anyone, with_allow_private, never };

struct Zone {
  AddressRange range;
  Reach reach;
  std::string_view description;
};

Zone zone(std::string_view range, Reach reach, std::string_view description = {}) {
  return {*AddressRange::parse(range), reach, description};
}

// The first zone that holds an address decides.
const Zone& zone_of(const Address& address) {
  constexpr std::string_view kLinkLocal = "a link-local address, where cloud metadata lives";
  static const std::vector<Zone> zones = {
      zone("169.254.0.0/16", Reach::never, kLinkLocal),
      zone("fe80::/10", Reach::never, kLinkLocal),
      zone("100.100.100.200", Reach::never, "a cloud metadata address"),
      zone("fd00:ec2::254", Reach::never, "a cloud metadata address"),
      zone("0.0.0.0/8", Reach::never, "an unspecified address"),
      zone("::", Reach::never, "an unspecified address"),
      zone("224.0.0.0/4", Reach::never, "a multicast address"),
      zone("ff00::/8", Reach::never, "a multicast address"),
      zone("240.0.0.0/4", Reach::never, "a reserved address"),
      zone("192.0.0.0/24", Reach::never, "a reserved address"),
      zone("2001::/23", Reach::never, "a reserved address"),
      zone("127.0.0.0/8", Reach::with_allow_private, "a loopback address"),
      zone("::1", Reach::with_allow_private, "a loopback address"),
      zone("10.0.0.0/8", Reach::with_allow_private, "a private address"),
      zone("172.16.0.0/12", Reach::with_allow_private, "a private address"),
      zone("192.168.0.0/16", Reach::with_allow_private, "a private address"),
      zone("fec0::/10", Reach::with_allow_private, "a private address"),
      zone("100.64.0.0/10", Reach::with_allow_private, "a shared address"),
      zone("fc00::/7", Reach::with_allow_private, "a unique-local address"),
      zone("198.18.0.0/15", Reach::with_allow_private, "an address for testing"),
      zone("192.0.2.0/24", Reach::with_allow_private, "an address for examples"),
      zone("198.51.100.0/24", Reach::with_allow_private, "an address for examples"),
      zone("203.0.113.0/24", Reach::with_allow_private, "an address for examples"),
      zone("2001:db8::/32", Reach::with_allow_private, "an address for examples"),
      zone("0.0.0.0/0", Reach::anyone),
      zone("2000::/3", Reach::anyone),
      zone("::/0", Reach::never, "a reserved address"),
  };
  return *std::find_if(zones.begin(), zones.end(),
                       [&](const Zone& each) { return each.range.contains(address); });
}

// NAT64 and 6to4 addresses lead to the IPv4 address that they carry.
Address final_destination(const Address& address) {
  static const AddressRange nat64 = *AddressRange::parse("64:ff9b::/96");
  static const AddressRange six_to_four = *AddressRange::parse("2002::/16");
  if (!nat64.contains(address) && !six_to_four.contains(address)) return address;
  Address::Bytes v4 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::copy_n(&address.bytes()[nat64.contains(address) ? 12 : 2], 4, &v4[12]);
  return Address(v4);
}

bool names_this_machine(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return host == "localhost" || host.ends_with(".localhost");
}

Error needs_allow_private(std::string_view fact) {
  return {fmt::format("{}. If that is meant, set allow_private = true.", fact)};
}

}  // namespace

Result<> check_address(const Address& address, const ClientPolicy& policy) {
  const Zone& found = zone_of(final_destination(address));
  if (found.reach == Reach::anyone) return Done{};
  const std::string fact = fmt::format("{} is {}", address.text(), found.description);
  if (found.reach == Reach::never) return Error{fact + ". Even allow_private does not admit it."};
  if (!policy.allow_private) return needs_allow_private(fact);
  return Done{};
}

Result<> check_addresses(std::span<const Address> addresses, const ClientPolicy& policy) {
  for (const Address& address : addresses) {
    if (auto checked = check_address(address, policy); !checked) return checked;
  }
  return Done{};
}

Result<> check_url(const Url& url, const ClientPolicy& policy) {
  if (const auto address = url.literal()) {
    if (auto checked = check_address(*address, policy); !checked) return checked;
  }
  if (policy.allow_private) return Done{};
  if (names_this_machine(url.host)) return needs_allow_private(url.host + " is this machine");
  if (!url.is_https) return needs_allow_private("The URL is plain HTTP, not HTTPS");
  return Done{};
}

Result<Url> check_url(std::string_view text, const ClientPolicy& policy) {
  auto url = Url::parse(text);
  if (!url) return url;
  if (auto checked = check_url(*url, policy); !checked) return checked.error();
  return url;
}

Result<Url> check_proxy(std::string_view text) {
  auto url = check_url(text, {.allow_private = true});
  if (url && (url->is_https || url->target() != "/")) {
    return Error{R"(A proxy is an http:// URL with no path, such as "http://127.0.0.1:4750".)"};
  }
  return url;
}

}  // namespace ukebako::net
