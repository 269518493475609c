// Each trial repeats the verification with one thing changed. One that passes names the mistake.
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "providers/match.h"
#include "providers/message.h"
#include "providers/verify.h"

namespace ukebako::providers {
namespace {

// The trials hash the body some dozens of times.
constexpr std::size_t kMaxDiagnosedBody = 1 * kMiB;

// Where a part of the signature stands in the body, each changed body must also be parsed.
constexpr std::size_t kMaxReparsedBody = 32 * kKiB;

bool parses_body(const Scheme& scheme) {
  const auto is_in_body = [](const std::optional<Selector>& part) {
    return part && part->kind() == Selector::Kind::pointer;
  };
  return is_in_body(scheme.signature) || is_in_body(scheme.timestamp) || is_in_body(scheme.id) ||
         is_in_body(scheme.nonce);
}

struct Trial {
  const Scheme& scheme;
  std::span<const std::string> secrets;
  const Document& document;
  std::string_view url;

  bool passes() const { return match(scheme, secrets, document, url) == Match::same; }
  bool passes_as(const Scheme& other) const {
    return Trial{other, secrets, document, url}.passes();
  }
  bool passes_with(std::span<const std::string> others) const {
    return Trial{scheme, others, document, url}.passes();
  }
  bool passes_at(std::string_view other) const {
    return Trial{scheme, secrets, document, other}.passes();
  }
  bool passes_on(std::string body) const {
    if (body.size() > kMaxReparsedBody && parses_body(scheme)) return false;
    const Request& request = document.request();
    const Request changed{request.method, request.path, request.query, request.headers,
                          std::move(body)};
    return Trial{scheme, secrets, Document(changed), url}.passes();
  }
};

using Diagnosis = std::optional<VerifyError>;

Diagnosis try_whitespace(const Trial& trial) {
  std::vector<std::string> trimmed;
  std::vector<std::string> padded;
  for (const std::string& secret : trial.secrets) {
    const std::string bare(trim(secret));
    if (bare != secret) trimmed.push_back(bare);
    padded.insert(padded.end(), {bare + "\n", bare + "\r\n", bare + " ", " " + bare, bare + "\t"});
  }
  if (trial.passes_with(trimmed)) {
    return VerifyError{
        VerifyErrorCode::secret_whitespace,
        Message("diagnose.our_whitespace",
                "This source's secret has stray white space at its start or end. Without it the "
                "request passes: remove it from the file or variable.")};
  }
  if (!trial.passes_with(padded)) return std::nullopt;
  return VerifyError{VerifyErrorCode::secret_whitespace,
                     Message("diagnose.their_whitespace",
                             "The sender's copy of the secret has stray white space: a space or a "
                             "line end came along when it was pasted. Enter it there again.")};
}

Message key_treatment(const Scheme& scheme) {
  if (scheme.key != Encoding::text) {
    return Message("diagnose.key_decoded", "decoded from {encoding}", name_of(scheme.key));
  }
  if (scheme.key_prefix.empty()) return Message("diagnose.key_as_text", "as text, not decoded");
  return Message("diagnose.key_without_prefix", "as text without its {prefix} prefix",
                 scheme.key_prefix);
}

Diagnosis try_key_forms(const Trial& trial) {
  if (trial.scheme.method != AuthMethod::hmac) return std::nullopt;
  Scheme other = trial.scheme;
  other.needs_key_prefix = false;
  for (const char* prefix : {"", "whsec_"}) {
    for (const Encoding key : {Encoding::text, Encoding::base64, Encoding::hex}) {
      other.key = key;
      other.key_prefix = prefix;
      if (!trial.passes_as(other)) continue;
      return VerifyError{
          VerifyErrorCode::secret_encoding,
          Message(
              "diagnose.key_form",
              "The sender signed with the right secret, but {theirs}. This source takes it {ours}.",
              key_treatment(other), key_treatment(trial.scheme))};
    }
  }
  return std::nullopt;
}

Diagnosis try_signature_forms(const Trial& trial) {
  const Scheme& ours = trial.scheme;
  if (ours.method == AuthMethod::token) return std::nullopt;
  Scheme other = ours;
  for (const std::string& prefix :
       {ours.prefix, std::string(ours.prefix.empty() ? "sha256=" : "")}) {
    for (const Encoding encoding : {Encoding::hex, Encoding::base64}) {
      other.prefix = prefix;
      other.encoding = encoding;
      if (!trial.passes_as(other)) continue;
      return VerifyError{
          VerifyErrorCode::signature_encoding,
          Message("diagnose.signature_form",
                  "The signature is right, but it is written as {their_prefix}<{their_encoding}>, "
                  "and this source expects {prefix}<{encoding}>.",
                  prefix, name_of(encoding), ours.prefix, name_of(ours.encoding))};
    }
  }
  return std::nullopt;
}

Diagnosis try_line_ends(const Trial& trial) {
  if (trial.scheme.method == AuthMethod::token) return std::nullopt;
  const std::string& body = trial.document.request().body;
  const auto found = [](const Message& change) {
    return VerifyError{VerifyErrorCode::body_line_end,
                       Message("diagnose.line_end",
                               "The body {change} after it was signed. Look for an editor, a shell "
                               "or a proxy on the way; curl needs --data-binary.",
                               change)};
  };
  for (const std::string end : {"\n", "\r\n"}) {
    if (body.ends_with(end) && trial.passes_on(body.substr(0, body.size() - end.size()))) {
      return found(Message("diagnose.line_end_gained", "gained a final line end"));
    }
    if (trial.passes_on(body + end)) {
      return found(Message("diagnose.line_end_lost", "lost its final line end"));
    }
  }
  const std::string with_lf = replace_all(body, "\r\n", "\n");
  if (trial.passes_on(with_lf == body ? replace_all(body, "\n", "\r\n") : with_lf)) {
    return found(
        Message("diagnose.line_ends_changed", "had its line ends changed between LF and CRLF"));
  }
  return std::nullopt;
}

// Most senders write no space between the tokens of their JSON or XML, and most viewers add some.
std::string without_layout(std::string_view json) {
  std::string compact;
  bool in_string = false;
  bool is_escaped = false;
  for (const char letter : json) {
    if (in_string || static_cast<unsigned char>(letter) > ' ') compact += letter;
    if (letter == '"' && !is_escaped) in_string = !in_string;
    is_escaped = letter == '\\' && !is_escaped;
  }
  return compact;
}

Diagnosis try_layouts(const Trial& trial) {
  if (trial.scheme.method == AuthMethod::token) return std::nullopt;
  const std::string& body = trial.document.request().body;
  const std::string bare(without_bom(body));
  if (bare != body && (trial.passes_on(bare) || trial.passes_on(std::string(trim(bare))))) {
    return VerifyError{VerifyErrorCode::body_reformatted,
                       Message("diagnose.bom",
                               "The body gained a byte order mark after it was signed. Save it as "
                               "UTF-8 without one.")};
  }
  const std::string compact = without_layout(bare);
  if (compact == body || !trial.passes_on(compact)) return std::nullopt;
  return VerifyError{
      VerifyErrorCode::body_reformatted,
      Message("diagnose.indented",
              "The body was indented after it was signed; without the added white space the "
              "request passes. Look for a viewer, an editor or a proxy on the way.")};
}

// The same URL under the other scheme, at the hosts that the request names, and with or without
// its port and a final slash.
std::vector<std::string> nearby_urls(std::string_view url, const Request& request) {
  const UrlParts parts(url);
  const std::string host = parts.origin.substr(parts.origin.rfind('/') + 1);
  std::vector<std::string> hosts = {host + parts.port, host};
  for (const char* name : {"X-Forwarded-Host", "Host"}) {
    if (const auto named = request.headers.find(name)) hosts.emplace_back(*named);
  }
  const auto [path, query] = split_once(parts.rest, '?');
  const std::string bare(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
  const std::string tail = query.empty() ? "" : '?' + std::string(query);

  std::vector<std::string> urls;
  for (const char* protocol : {"https://", "http://"}) {
    for (const std::string& authority : hosts) {
      for (const std::string& route : {bare, bare + '/', request.path}) {
        urls.push_back(fmt::format("{}{}{}{}", protocol, authority, route, tail));
      }
    }
  }
  std::sort(urls.begin(), urls.end());
  urls.erase(std::unique(urls.begin(), urls.end()), urls.end());
  return urls;
}

Diagnosis try_urls(const Trial& trial) {
  if (!trial.scheme.covers("{url}")) return std::nullopt;
  const auto shown = [](std::string_view url) {
    return in_quotes(split_once(url, '?').first, 200);
  };
  for (const std::string& url : nearby_urls(trial.url, trial.document.request())) {
    if (!trial.passes_at(url)) continue;
    return VerifyError{
        VerifyErrorCode::wrong_url,
        Message("diagnose.url",
                "The public URL differs: the sender signed {theirs}, and we checked {ours}. Set "
                "`public_url`, or this source's `url`, to match the sender's.",
                shown(url), shown(trial.url))};
  }
  return std::nullopt;
}

Diagnosis try_other_sources(const Trial& trial, std::span<const OtherSource> others) {
  for (const OtherSource& other : others) {
    if (!trial.passes_with(other.profile->secrets)) continue;
    return VerifyError{VerifyErrorCode::other_source,
                       Message("diagnose.other_source",
                               "The request was made with the secret of another source, {source}. "
                               "Give the sender that source's URL, or this source's secret.",
                               in_quotes(other.name))};
  }
  return std::nullopt;
}

// The scheme whose header and prefix the request carries, if any.
const Scheme* scheme_in_use(std::span<const Scheme> schemes, const Headers& headers) {
  for (const Scheme& scheme : schemes) {
    if (!scheme.signature || scheme.signature->kind() != Selector::Kind::header) continue;
    const auto value = headers.find(scheme.signature->argument());
    if (value && !entries_of(*value, scheme.separator, scheme.prefix).empty()) return &scheme;
  }
  return nullptr;
}

// Providers imitate each other's signature headers, so the other headers decide: first how many
// of the preset's own there are, then whether the signature is in its usual place.
std::pair<std::ptrdiff_t, bool> similarity(const Preset& preset, const Scheme& scheme,
                                           const Headers& headers) {
  const auto own = std::count_if(headers.begin(), headers.end(), [&](const Field& header) {
    return preset.owns_header(header.name);
  });
  const bool lacks_its_own = own == 0 && !preset.own_headers.empty();
  return {lacks_its_own ? -1 : own, &scheme == &preset.schemes.front()};
}

Diagnosis try_other_providers(const Profile& profile, const Headers& headers) {
  if (scheme_in_use(profile.schemes, headers)) return std::nullopt;
  Diagnosis diagnosis;
  std::pair<std::ptrdiff_t, bool> best;
  for (const Preset& preset : presets()) {
    const Scheme* scheme = scheme_in_use(preset.schemes, headers);
    if (!scheme || &preset == profile.preset) continue;
    const auto score = similarity(preset, *scheme, headers);
    if (diagnosis && score <= best) continue;
    best = score;
    diagnosis = {
        VerifyErrorCode::other_provider,
        Message("diagnose.other_provider",
                "The request has another provider's signature: the {place} is {title}'s, and this "
                "source is set to \"{ours}\". Set provider = \"{theirs}\", or give the sender "
                "another source's URL.",
                place_of(*scheme->signature), preset.title, profile.preset->name, preset.name)};
  }
  return diagnosis;
}

// This version of Standard Webhooks also signs an endpoint id, which a source has no key for.
Diagnosis try_unsupported_version(const Profile& profile, const Headers& headers) {
  const auto list = headers.find("webhook-signature");
  if (!list || entries_of(*list, " ", "v2a,").empty() || scheme_in_use(profile.schemes, headers)) {
    return std::nullopt;
  }
  return VerifyError{VerifyErrorCode::bad_signature,
                     Message("diagnose.v2a",
                             "The request is signed with v2a of Standard Webhooks, which is not "
                             "supported. Have the sender use v1, with a whsec_ secret, or v1a.")};
}

}  // namespace

VerifyError diagnose(const Profile& profile, const Document& document, std::string_view url,
                     VerifyError error, std::span<const OtherSource> others) {
  const VerifyErrorCode cause = error.cause;
  if (cause == VerifyErrorCode::clock_skew || cause == VerifyErrorCode::bad_timestamp ||
      cause == VerifyErrorCode::no_secret) {
    return error;
  }
  if (document.request().body.size() <= kMaxDiagnosedBody) {
    for (const Scheme& scheme : profile.schemes) {
      const Trial trial{scheme, profile.secrets, document, url};
      if (trial.passes()) continue;  // refused for another reason, so every trial would mislead
      if (auto diagnosis = try_other_sources(trial, others)) return *diagnosis;
      for (const auto attempt : {try_whitespace, try_key_forms, try_signature_forms, try_line_ends,
                                 try_layouts, try_urls}) {
        if (auto diagnosis = attempt(trial)) return *diagnosis;
      }
    }
  }
  if (cause == VerifyErrorCode::bad_token) return error;
  const Headers& headers = document.request().headers;
  if (auto diagnosis = try_unsupported_version(profile, headers)) return *diagnosis;
  return try_other_providers(profile, headers).value_or(std::move(error));
}

}  // namespace ukebako::providers
