#include "admin/access.h"

#include <fmt/core.h>

#include <thread>

#include "admin/api_response.h"
#include "admin/json_body.h"
#include "admin/origin_checks.h"
#include "base/crypto.h"
#include "base/function_ref.h"
#include "base/log.h"
#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "net/url.h"

namespace ukebako::admin {
namespace {

constexpr Duration kSessionLifetime = 30 * 24h;
// The cookie outlasts its session, so that the page can say that the session has ended.
constexpr Duration kCookieLifetime = 2 * kSessionLifetime;
constexpr Duration kLinkLifetime = 15min;

struct Grant {
  const config::User* user;
  std::string_view token;
};

// A session is judged by its token each time, so it ends when that leaves the configuration.
std::optional<Grant> find_grant(const config::Admin& settings,
                                FunctionRef<bool(std::string_view token)> is_it) {
  for (const auto& [name, user] : settings.users) {
    for (const std::string& token : user.tokens) {
      if (is_it(trim(token))) return Grant{&user, trim(token)};
    }
  }
  return std::nullopt;
}

// Ends a session, and says what it stood for.
std::optional<Grant> redeem_session(SessionStore& passes, std::string_view secret,
                                    const ApiCall& call) {
  return find_grant(call.config.admin,
                    [&](std::string_view token) { return passes.take(secret, token); });
}

// Cookies ignore ports. The port in the name keeps tunnels to two servers apart.
std::string session_cookie_name(const Request& request) {
  const std::string_view host = request.headers.find("Host").value_or("");
  const auto port = parse_integer(host.substr(host.rfind(':') + 1));
  return port ? fmt::format("ukebako_session_{}", *port) : "ukebako_session";
}

std::vector<std::string_view> session_cookies(const Request& request) {
  const std::string wanted = session_cookie_name(request);
  std::vector<std::string_view> values;
  for (const Field& header : request.headers) {
    if (!equals_ignoring_case(header.name, "Cookie")) continue;
    for (const std::string_view cookie : split(header.value, ';')) {
      const auto [name, value] = split_once(trim(cookie), '=');
      if (name == wanted) values.push_back(value);
    }
  }
  return values;
}

void end_sessions(SessionStore& sessions, const ApiCall& call) {
  for (const std::string_view cookie : session_cookies(call.request)) {
    redeem_session(sessions, cookie, call);
  }
}

Response with_session_cookie(Response response, const ApiCall& call, std::string_view value,
                             Duration lifetime) {
  const Request& request = call.request;
  const config::Admin& settings = call.config.admin;
  const bool is_secure = !settings.tls_cert.empty() ||
                         request.headers.find("Origin").value_or("").starts_with("https:");
  // A proxy may serve us under a path, beside things that should not see the cookie.
  const std::string path =
      comes_by_public_url(request, settings) ? net::Url::parse(settings.public_url)->path : "/";
  response.headers.set("Set-Cookie",
                       fmt::format("{}={}; Path={}; Max-Age={}; HttpOnly; SameSite=Strict{}",
                                   session_cookie_name(request), value, path, lifetime / 1s,
                                   is_secure ? "; Secure" : ""));
  return response;
}

}  // namespace

Access::Access(const Clock& clock, const std::string& data_dir)
    : clock_(clock),
      sessions_(clock, kSessionLifetime, data_dir + "/sessions"),
      links_(clock, kLinkLifetime) {}

const config::User& Access::identify(const ApiCall& call) {
  const Request& request = call.request;
  // Any other scheme is meant for a proxy in front of us.
  const auto [scheme, token] = split_once(request.headers.find("Authorization").value_or(""), ' ');
  if (equals_ignoring_case(scheme, "Bearer")) return check_token(call, trim(token));

  const std::vector<std::string_view> cookies = session_cookies(request);
  for (const std::string_view cookie : cookies) {
    const auto grant = find_grant(
        call.config.admin, [&](std::string_view known) { return sessions_.holds(cookie, known); });
    if (!grant) continue;
    const bool only_reads = request.method == "GET" || request.method == "HEAD";
    if (only_reads || request.headers.find("Origin")) return *grant->user;
    throw ApiException(
        403, "bad_origin",
        Message("api.needs_origin", "A change that is made with the cookie needs an Origin."));
  }
  if (!cookies.empty()) {
    throw ApiException(401, "session_ended",
                       Message("api.session_ended", "The session has ended. Sign in."));
  }
  throw ApiException(
      401, "unauthorized",
      Message("api.sign_in",
              "Sign in, or send the token in the header Authorization: Bearer TOKEN."));
}

const config::User& Access::check_token(const ApiCall& call, std::string_view token) {
  const auto grant =
      find_grant(call.config.admin, [digest = sha256(token)](std::string_view known) {
        return equals_in_constant_time(sha256(known), digest);
      });
  const std::string client = call.client.text();
  const auto wait = throttle_.take_turn(client, grant.has_value(), clock_.steady());
  if (wait) std::this_thread::sleep_for(*wait);
  if (wait && grant) return *grant->user;
  if (wait) log::warning("A wrong admin token came from {}", client);
  if (wait == 0ms) {
    throw ApiException(401, "unauthorized", Message("api.wrong_token", "The token is wrong."));
  }
  throw ApiException(
      429, "too_many_attempts",
      Message("api.too_many_attempts",
              "Too many wrong tokens have come from this address. Try again in a few seconds."));
}

std::string Access::sign_in_link(const config::Admin& settings, const config::User& user) {
  // In the fragment, the code reaches no proxy's log, and a preview of the link cannot use it up.
  return settings.url() + "/#/login?code=" + links_.issue(trim(user.tokens.at(0)), user.name);
}

void Access::keep_only(const config::Admin& settings) {
  const auto is_gone = [&](std::string_view name) { return !settings.users.contains(name); };
  sessions_.end_groups(is_gone);
  links_.end_groups(is_gone);
}

// If any admin could sign in as another, they could act under that name, and outlast their removal.
Response Access::make_link(const ApiCall& call) {
  const config::Admin& settings = call.config.admin;
  const std::string name = JsonBody(call.request, {"user"}).text("user").value_or(call.user->name);
  if (name != call.user->name && call.user->name != kAdminUser) {
    throw ApiException(403, "forbidden",
                       Message("api.link_for_another",
                               "Only the user admin makes links for others. Run `ukebako login "
                               "--user NAME` on the server."));
  }
  const auto user = settings.users.find(name);
  if (user == settings.users.end()) {
    throw ApiException(404, "not_found",
                       Message("api.no_user",
                               "There is no user {name}. The users are {names}. A new one counts "
                               "from the next `ukebako reload`.",
                               in_quotes(name), join(keys_of(settings.users), ", ")));
  }
  call.audit.entry.details["user"] = name;
  return api_response({{"url", sign_in_link(settings, user->second)},
                       {"expires_at", clock_.now() + kLinkLifetime}});
}

Response Access::sign_in(const ApiCall& call) {
  const JsonBody body(call.request, {"token", "code"});
  const std::optional<std::string> code = body.text("code");
  const std::string typed(trim(code ? *code : body.required_text("token")));
  const std::optional<Grant> grant =
      code ? redeem_session(links_, typed, call) : Grant{&check_token(call, typed), typed};
  if (!grant) {
    throw ApiException(
        401, "link_expired",
        Message("api.link_expired",
                "This link has been used or has expired. `ukebako login` prints a new one."));
  }
  end_sessions(sessions_, call);  // Signing out could not reach one whose cookie is replaced.
  const config::User& user = *grant->user;
  log::info("Someone signed in as {} from {}", user.name, call.client.text());
  call.audit.entry.by = user.name;
  call.audit.entry.details = {{"address", call.client.text()}, {"with", code ? "link" : "token"}};
  return with_session_cookie(api_response({{"role", name_of(user.role)}}), call,
                             sessions_.issue(grant->token, user.name), kCookieLifetime);
}

Response Access::sign_out(const ApiCall& call) {
  end_sessions(sessions_, call);
  return with_session_cookie(message_response(Message("api.signed_out", "Signed out.")), call, "",
                             0ms);
}

Routes Access::routes() {
  return {
      {"POST", "/api/session", kAnyone, std::bind_front(&Access::sign_in, this), "sign-in"},
      {"DELETE", "/api/session", Role::sheets, std::bind_front(&Access::sign_out, this),
       kNotAudited},
      {"POST", "/api/session/links", Role::admin, std::bind_front(&Access::make_link, this),
       "link"},
  };
}

}  // namespace ukebako::admin
