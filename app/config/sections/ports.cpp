// [intake] and [admin].
#include "base/message.h"
#include "base/text.h"
#include "config/sections/sections.h"
#include "net/tls_certificate.h"
#include "net/url.h"

namespace ukebako::config {
namespace {

constexpr std::size_t kLargestBodyLimit = 512 * kMiB;

std::string read_public_url(const Setting& setting) {
  std::string url = as_open_url(setting, setting.text()).value_or("");
  if (url.find_first_of("?#") != std::string::npos) {
    setting.add_error(Message("port.url_query",
                              "Paths are added to this URL, so it must not have a ? or a # part."));
  }
  return url.erase(url.find_last_not_of('/') + 1);
}

void read_certificate(Table& table, Port& port) {
  const Setting certificate = table["tls_cert"];
  const Setting key = table["tls_key"];
  if (!certificate && !key) return;
  port.tls_cert = certificate.required(R"("fullchain.pem")").path().value_or("");
  port.tls_key = key.required(R"("privkey.pem")").path().value_or("");
  if (certificate.context().is_full() && !port.tls_cert.empty() && !port.tls_key.empty()) {
    certificate.accept(net::TlsCertificate::load(port.tls_cert, port.tls_key));
  }
}

void read_port(Table& table, std::string_view default_listen, Port& port) {
  port.listen =
      table["listen"].parsed(net::Endpoint::parse).value_or(*net::Endpoint::parse(default_listen));
  port.public_url = read_public_url(table["public_url"]);
  read_certificate(table, port);
}

bool overlap(const net::Endpoint& a, const net::Endpoint& b) {
  return a.port == b.port && a.port != 0 &&
         (a.address == b.address || a.address.is_unspecified() || b.address.is_unspecified());
}

}  // namespace

std::optional<std::size_t> read_body_limit(const Setting& setting) {
  const auto size = setting.parsed(parse_size);
  if (!size || (*size > 0 && *size <= kLargestBodyLimit)) return size;
  setting.add_error(Message("port.body_limit", "This must be from 1 B to {limit}.",
                            format_size(kLargestBodyLimit)));
  return std::nullopt;
}

std::optional<std::string> as_open_url(const Setting& setting,
                                       const std::optional<std::string>& text) {
  const auto url = text ? setting.accept(net::Url::parse(*text)) : std::nullopt;
  if (!url) return std::nullopt;
  if (url->credentials.empty()) return std::string(trim(*text));
  setting.add_error(
      Message("port.url_credentials",
              "This URL is shown in the web UI, so it must not hold a user name or a password."));
  return std::nullopt;
}

void read_ports(Table& top, Config& config) {
  Table intake(top["intake"]);
  read_port(intake, "127.0.0.1:8470", config.intake);
  for (const Setting& proxy : intake["trusted_proxies"].items()) {
    if (const auto range = proxy.parsed(net::AddressRange::parse)) {
      config.intake.trusted_proxies.push_back(*range);
    }
  }
  config.intake.max_body = read_body_limit(intake["max_body"]).value_or(config.intake.max_body);
  intake.refuse_unknown_keys(kTopKeys);

  Table admin(top["admin"]);
  read_port(admin, "127.0.0.1:8471", config.admin);
  read_users(admin, config);
  admin.refuse_unknown_keys(kTopKeys);

  if (overlap(config.intake.listen, config.admin.listen)) {
    (admin["listen"] ? admin : intake)["listen"].add_error(
        Message("port.same_port",
                "[intake] and [admin] would both listen on port {port}. Give each its own.",
                config.admin.listen.port));
  }
}

}  // namespace ukebako::config
