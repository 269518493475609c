// The native calls beneath Utilities, Session and the log.
#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/charset.h"
#include "model/sheet_csv.h"
#include "script/run.h"

namespace ukebako::script {
namespace {

Hash hash_named(const Value& name) {
  static const std::map<std::string, Hash> hashes = {{"MD5", Hash::md5},
                                                     {"SHA_1", Hash::sha1},
                                                     {"SHA_256", Hash::sha256},
                                                     {"SHA_384", Hash::sha384},
                                                     {"SHA_512", Hash::sha512}};
  const auto found = hashes.find(name.text());
  if (found != hashes.end()) return found->second;
  throw Refusal("The algorithm " + in_quotes(name.text()) + " is not supported.");
}

Value compute_digest(Run& /*run*/, const List& arguments) {
  return Bytes{digest(hash_named(arguments.at(0)), arguments.at(1).bytes())};
}

Value compute_hmac(Run& /*run*/, const List& arguments) {
  return Bytes{hmac(hash_named(arguments.at(0)), arguments.at(1).bytes(), arguments.at(2).bytes())};
}

Value encode_base64(Run& /*run*/, const List& arguments) {
  return to_base64(arguments.at(0).bytes());
}

Value decode_base64(Run& /*run*/, const List& arguments) {
  std::optional<std::string> bytes = from_base64(arguments.at(0).text());
  if (!bytes) throw Refusal("Could not decode string: it is not base64.");
  return Bytes{*std::move(bytes)};
}

Value encode_text(Run& /*run*/, const List& arguments) {
  const std::string& text = arguments.at(0).text();
  if (arguments.at(1).is_null()) return Bytes{text};
  return Bytes{or_refuse(convert_charset(text, "utf-8", arguments.at(1).text()))};
}

Value decode_text(Run& /*run*/, const List& arguments) {
  const std::string& bytes = arguments.at(0).bytes();
  if (arguments.at(1).is_null()) return to_utf8(bytes);
  return or_refuse(convert_charset(bytes, arguments.at(1).text(), "utf-8"));
}

Value parse_csv(Run& /*run*/, const List& arguments) {
  constexpr std::size_t kMostCells = 2'000'000;
  List rows;
  std::size_t cells = 0;
  const char separator = arguments.at(1).text().at(0);
  or_refuse(read_csv(without_bom(arguments.at(0).text()), separator, [&](CsvRecord& record) {
    if (record.empty()) record.emplace_back();
    cells += record.size();
    if (cells > kMostCells) throw Refusal("parseCsv reads at most 2,000,000 cells.");
    rows.emplace_back(List(record.begin(), record.end()));
  }));
  return rows;
}

Value describe_zone(Run& /*run*/, const List& arguments) {
  const std::optional<TimeZone> zone = TimeZone::named(arguments.at(0).text());
  if (!zone) throw Refusal("The time zone " + in_quotes(arguments.at(0).text()) + " is not known.");
  const Time time = arguments.at(1).as<Time>();
  return list_of(std::int64_t{Duration(zone->offset_at(time)).count()}, zone->format("%Z", time));
}

Value sleep_for(Run& run, const List& arguments) {
  const Duration wanted(arguments.at(0).integer(0, INT32_MAX));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, run.stop, std::min(wanted, run.time_left()),
                                         [] { return false; });
  return {};
}

Value write_log(Run& run, const List& arguments) {
  run.log(arguments.at(0).text());
  return {};
}

Value hide_secrets(Run& run, const List& arguments) {
  return run.secrets.hide(arguments.at(0).text());
}

}  // namespace

std::span<const Native> utility_calls() {
  static constexpr auto kCalls = std::to_array<Native>({
      {"decode", decode_text},
      {"encode", encode_text},
      {"log", write_log},
      {"hideSecrets", hide_secrets},
      {"digest", compute_digest},
      {"hmac", compute_hmac},
      {"toBase64", encode_base64},
      {"fromBase64", decode_base64},
      {"parseCsv", parse_csv},
      {"uuid", [](Run& /*run*/, const List& /*none*/) { return Value(random_uuid()); }},
      {"timeZone",
       [](Run& run, const List& /*none*/) { return Value(run.settings.time_zone.name()); }},
      {"describeZone", describe_zone},
      {"sleep", sleep_for},
  });
  return kCalls;
}

}  // namespace ukebako::script
