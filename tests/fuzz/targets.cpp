// libFuzzer targets for the parsers that are our own. FUZZ_TARGET picks one. Each checks what must
// hold for any input, beyond not crashing.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include "admin/query.h"
#include "apps_script/a1.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "connection.h"
#include "model/form.h"
#include "model/text_template.h"
#include "model/word_search.h"
#include "model/xml.h"
#include "net/head.h"
#include "net/nats/credentials.h"
#include "net/nats/publication.h"
#include "net/nats/server.h"
#include "net/url.h"
#include "providers/events.h"
#include "providers/protocol.h"
#include "sheets/csv_import.h"

namespace ukebako::fuzz {
namespace {

constexpr Time kNow = from_unix_ms(1'790'000'000'000);

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// A target on the first line, then headers, an empty line and the body.
Request request_from(std::string_view text) {
  Request request;
  std::string_view line;
  std::tie(line, text) = split_once(text, '\n');
  request.set_target(line);
  while (std::tie(line, text) = split_once(text, '\n'), !line.empty()) {
    const auto [name, value] = split_once(line, ':');
    request.headers.add(name, trim(value));
  }
  request.body = text;
  return request;
}

// The first line names a preset. Its secret is random, so nothing may ever verify.
void signatures(std::string_view input) {
  const auto [name, rest] = split_once(input, '\n');
  const providers::Preset* preset = providers::find_preset(name);
  if (preset == nullptr || preset->schemes.empty()) return;
  static std::map<const providers::Preset*, std::string> secrets;
  if (!secrets.contains(preset)) secrets[preset] = providers::starter_secret(*preset);
  providers::Profile profile(*preset);
  profile.secrets = {secrets[preset]};

  Request request = request_from(rest);
  const Document document(request);
  const std::string url = providers::signed_url(profile, request, std::nullopt, "");
  const auto verified = providers::verify(profile, document, url, kNow);
  require(!verified, "a request verifies without the secret");
  const auto refusal = providers::diagnose(profile, document, url, verified.error(), {});
  require(refusal.message.text().find(secrets[preset]) == std::string::npos,
          "a refusal shows the secret");

  providers::unsigned_handshake(profile, document);
  providers::verified_handshake(profile, document);
  const auto pass_all = [](const Envelope&, const Document&) {
    return std::optional<Quarantine>();
  };
  for (const providers::ParsedEvent& event :
       providers::read_events(profile, document, pass_all).events) {
    require(!event.envelope.id.empty() && is_utf8(event.envelope.id), "an event has no fit id");
  }
  providers::strip_credentials(profile, request);
  request.target_with("secret");
}

void queries(std::string_view input) {
  static const TimeZone zone = TimeZone::named("America/New_York").value();
  const Result<EventFilter> filter = admin::parse_query(input, zone, kNow);
  if (filter) WordSearch(filter->words).finds_all_in(input);
  require(filter || printable(filter.error().message) == filter.error().message,
          "an error repeats control characters");
}

// A selector on the first line, then a request.
void selectors(std::string_view input) {
  const auto [text, rest] = split_once(input, '\n');
  const Result<Selector> selector = Selector::parse(text);
  if (!selector) return;
  require(*Selector::parse(selector->text()) == *selector, "a selector does not read back");
  const Request request = request_from(rest);
  const Document document(request);
  document.select(*selector);
  const Result<std::string> tree = document.body_json();
  require(!tree || (is_utf8(*tree) && JsonView::parse(*tree)), "a body's tree is not JSON");
}

// A template on the first line, then a request.
void templates(std::string_view input) {
  const auto [text, rest] = split_once(input, '\n');
  const Result<TextTemplate> parsed = TextTemplate::parse(text);
  if (!parsed) return;
  const Request request = request_from(rest);
  const std::string bare = parsed->render(Document(request), [](auto) { return std::string(); });
  require(bare.size() <= text.size(), "a value went past the escaping");
}

void ranges(std::string_view input) {
  const auto range = apps_script::parse_a1(input);
  if (!range) return;
  require(range->first_row >= 1 && range->first_column >= 1, "a range starts before A1");
  require(range->last_row == 0 || range->last_row >= range->first_row, "rows run backwards");
  require(range->last_column == 0 || range->last_column >= range->first_column,
          "columns run backwards");
}

// nlohmann/json is the judge. It is the stricter only about characters and the size of numbers.
void json(std::string_view input) {
  const Result<JsonView> view = JsonView::parse(input);
  const bool is_shallow = input.size() <= JsonView::kMaxDepth;
  if (!is_shallow || input.find('\0') != std::string_view::npos) return;
  const Json tree = Json::parse(input, nullptr, false);
  if (tree.is_discarded()) return;
  require(static_cast<bool>(view), "valid JSON is refused");
  if (tree.is_string()) require(view->text() == tree.get<std::string>(), "a string is misread");
}

void xml(std::string_view input) {
  xml_encoding(input);
  const Result<std::string> tree = xml_to_json(input);
  require(!tree || (is_utf8(*tree) && JsonView::parse(*tree)),
          "XML gives something other than JSON");
}

void http(std::string_view input) {
  if (const auto head =
          net::Head::parse(input.substr(0, net::HeadScanner().scan(input).value_or(0)))) {
    for (const Field& field : head->headers) {
      require(net::is_token(field.name) && net::is_field_value(field.value), "a field is unfit");
    }
  }
  if (const Result<net::Url> url = net::Url::parse(input)) {
    require(url->target().find_first_of(" \r\n") == std::string::npos, "a target splits a line");
    require(net::Url::parse(url->origin())->host == url->host, "a host does not read back");
  }
}

void nats(std::string_view input) {
  const auto answer = net::nats::read_acknowledgement("", input);
  require(!answer || (!answer->stream.empty() && answer->sequence > 0), "a success has no place");
  const auto server = net::nats::Server::parse(input);
  require(!server || server->url.authority().find_first_of(" \r\n") == std::string::npos,
          "a host splits a line");
  const auto key = net::nats::UserKey::parse(input);
  require(!key || !key->sign("nonce").empty(), "a key cannot sign");
}

void csv(std::string_view input) {
  static_cast<void>(rows_from_csv(input, {}, TimeZone(), [](const Row& row) {
    const std::string packed = pack(row).json;
    require(pack(unpack(packed)).json == packed, "a row does not read back");
  }));
}

}  // namespace
}  // namespace ukebako::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ukebako::fuzz;
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"signatures", signatures},
      {"queries", queries},
      {"selectors", selectors},
      {"templates", templates},
      {"ranges", ranges},
      {"json", json},
      {"xml", xml},
      {"http", http},
      {"connection", connection},
      {"nats", nats},
      {"csv", csv}};
  static const auto target = targets.at(secure_getenv("FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
