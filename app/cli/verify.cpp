// `ukebako verify`: judges a captured request's signature and timestamp, with no server.
#include "providers/verify.h"

#include <fmt/core.h>

#include <cctype>
#include <memory>
#include <vector>

#include "base/calendar.h"
#include "base/gzip.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/pasted_headers.h"
#include "cli/source_argument.h"
#include "config/lenient.h"
#include "config/load.h"
#include "providers/match.h"
#include "providers/message.h"

namespace ukebako::cli {
namespace {

Time verify_moment(const Arguments& arguments) {
  const auto text = arguments.find("--at");
  if (!text) return system_clock().now();
  constexpr std::size_t kDigitsOfSeconds = 11;
  const auto format = text->size() > kDigitsOfSeconds ? providers::TimeFormat::milliseconds
                                                      : providers::TimeFormat::seconds;
  if (const auto moment = providers::parse_timestamp(format, *text)) return *moment;
  if (const auto moment = parse_rfc3339(*text)) return *moment;
  throw UsageException(
      "--at is {}, and must be a Unix time or one such as "
      "2026-09-24T09:00:00Z.",
      in_quotes(*text));
}

struct CapturedRequest {
  Request request;
  std::string url;
};

CapturedRequest captured_request(const NamedSource& named, const Arguments& arguments) {
  PastedHeaders head = must(read_pasted_headers(arguments.all("--header")), Exit::misused);
  Request request{.method = arguments.find("--method").value_or(head.method.value_or("POST")),
                  .headers = std::move(head.headers),
                  .body = read_body_file(arguments).value()};
  for (char& letter : request.method) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  const std::string given = arguments.find("--url").value_or(head.url.value_or(named.path()));
  const providers::UrlParts parts(split_once(given, '#').first);
  request.set_target(parts.rest);
  if (parts.origin.empty()) return {request, named.signed_url(request)};
  if (parts.origin.find("://") == std::string::npos) {
    throw UsageException("--url must start with https://, http:// or a slash.");
  }
  return {request, parts.origin + parts.port + parts.rest};
}

// As the server does: some senders sign the content of a compressed body.
bool inflate_captured_body(Request& request, std::size_t limit) {
  std::string content;
  const bool inflated = request.headers.find("Content-Encoding") &&
                        inflate(request.body, [&](std::string_view piece) {
                          return content.append(piece).size() <= limit;
                        });
  if (inflated) request.body = std::move(content);
  return inflated;
}

// What the capture itself suggests, where no trial found the cause.
std::optional<std::string_view> capture_advice(const Request& request) {
  if (request.body.starts_with("\xFF\xFE") || request.body.starts_with("\xFE\xFF")) {
    return "The file is UTF-16, as PowerShell's > writes it. Save the bytes that were sent.";
  }
  if (request.body.starts_with("\x1F\x8B")) {
    return "The file is gzip. If its content is signed, add --header 'Content-Encoding: gzip'.";
  }
  return std::nullopt;
}

// Other sources' secrets are read only now, and those that cannot be read are left out.
providers::VerifyError diagnose_captured(const NamedSource& named, const CapturedRequest& captured,
                                         const providers::VerifyError& error) {
  std::vector<std::shared_ptr<const config::Config>> loaded;
  std::vector<providers::OtherSource> others;
  for (const auto& entry : named.config->sources) {
    const std::string& name = entry.first;
    if (name == named.source.name) continue;
    const auto partial = config::load_settings(named.config->path, {"sources." + name},
                                               config::Secrets::of_source(name));
    const config::Source* other =
        partial ? loaded.emplace_back(partial->config)->source(name) : nullptr;
    if (other != nullptr) others.push_back({name, &other->profile});
  }
  return providers::diagnose(named.source.profile, Document(captured.request), captured.url, error,
                             others);
}

Exit run_verify(const Arguments& arguments) {
  const NamedSource named = load_named_source(arguments);
  const Time now = verify_moment(arguments);
  CapturedRequest captured = captured_request(named, arguments);
  const auto judge = [&] {
    return providers::verify(named.source.profile, Document(captured.request), captured.url, now);
  };

  auto verified = judge();
  if (!verified && verified.error().may_be_about_the_body() &&
      inflate_captured_body(captured.request, named.source.max_body)) {
    verified = judge();
  }
  if (verified) {
    print_line("valid");
    return Exit::done;
  }
  const providers::VerifyError error = diagnose_captured(named, captured, verified.error());
  print_line(fmt::format("invalid ({}): {}", name_of(error.cause), error.message));
  if (error.cause == providers::VerifyErrorCode::clock_skew && !arguments.has("--at")) {
    print_line("For a request captured earlier, give the time of its arrival with --at.");
  } else if (error.cause == providers::VerifyErrorCode::bad_signature) {
    if (const auto advice = capture_advice(captured.request)) print_line(*advice);
  }
  return Exit::failed;
}

const Registration kVerify({
    .name = "verify",
    .group = Group::test,
    .summary = "Check a captured request's signature and timestamp, and name the cause if it fails",
    .example = "ukebako verify github --body-file push.json --header 'X-Hub-Signature-256: "
               "sha256=7571...'\n"
               "ukebako verify stripe --body-file event.json --header \"$(cat headers.txt)\" "
               "--at 1790000000",
    .parameters = {{"SOURCE", "", "The source's name", Parameter::Count::required},
                   {"--body-file", "FILE", "The exact body; - is standard input",
                    Parameter::Count::required},
                   {"--header", "'K: V'", "A header, or a pasted block of them",
                    Parameter::Count::any},
                   {"--url", "URL", "The URL that the sender used, if it is signed or has a token"},
                   {"--method", "METHOD", "The request's method; by default POST"},
                   {"--at", "UNIX", "The time of its arrival; by default now"}},
    .run = run_verify,
});

}  // namespace
}  // namespace ukebako::cli
