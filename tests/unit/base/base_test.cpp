#include <rapidcheck.h>

#include <catch2/catch.hpp>

#include "base/calendar.h"
#include "base/crypto.h"
#include "base/csv_writer.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/json_view.h"
#include "base/rate_limiter.h"
#include "base/redactor.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"

namespace ukebako {
namespace {

TEST_CASE("A star crosses dots and slashes, and nothing else in a glob is special") {
  CHECK(glob_matches("drawing.*", "drawing.a.b"));
  CHECK(glob_matches("refs/*/main", "refs/heads/x/main"));
  CHECK(glob_matches("*", ""));
  CHECK_FALSE(glob_matches("a*a", "a"));
  CHECK_FALSE(glob_matches("a.?", "a.b"));
  CHECK_FALSE(glob_matches("push", "pushed"));
}

TEST_CASE("A suggestion is made only for a near miss") {
  CHECK(did_you_mean("secert", {"provider", "secret"}) == R"( Did you mean "secret"?)");
  CHECK(did_you_mean("banana", {"provider", "secret"}).empty());
}

TEST_CASE("Durations, sizes and rates are read as people write them") {
  CHECK(*parse_duration("200ms") == 200ms);
  CHECK(*parse_duration(" 1.5 h") == 90min);
  CHECK(*parse_duration("30d") == 720h);
  CHECK(*parse_size("25MiB") == 25 * kMiB);
  CHECK(*parse_size("1 kb") == 1000);
  CHECK(*parse_rate("60/m") == Rate{60, 1min});
  for (const char* text : {"", "5", "-5s", "1M", "nans", "1e9d", "99999999d"}) {
    CHECK_FALSE(parse_duration(text));
  }
  CHECK_FALSE(parse_rate("0/s"));
  CHECK(format_duration(301s) == "5 min 1 s");
}

TEST_CASE("A rate limiter allows its count at once, and then one for each share of its period") {
  RateLimiter limiter;
  const Rate rate{2, 1s};
  const SteadyTime start(1h);
  CHECK(limiter.take(rate, start) == 0ms);
  CHECK(limiter.take(rate, start) == 0ms);
  CHECK(limiter.take(rate, start) == 500ms);
  CHECK(limiter.take(rate, start + 500ms) == 0ms);
  CHECK(limiter.take(rate, start + 500ms) == 500ms);
}

TEST_CASE("RFC 3339 is read with any offset and written in UTC") {
  CHECK(to_rfc3339(*parse_rfc3339("2026-09-24T09:00:00.5+09:00")) == "2026-09-24T00:00:00.500Z");
  CHECK(parse_rfc3339("2026-09-24 00:00:00z") == parse_rfc3339("2026-09-24T00:00:00Z"));
  for (const char* text : {"2026-09-24", "2026-09-24T09:00:00", "2026-02-30T00:00:00Z"}) {
    CHECK_FALSE(parse_rfc3339(text));
  }
}

TEST_CASE("HMAC gives GitHub's published value, whole or in pieces") {
  const std::string expected = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  const std::string key = "It's a Secret to Everybody";
  const std::array<std::string_view, 3> pieces = {"Hello", "", ", World!"};
  CHECK(to_hex(hmac(Hash::sha256, key, "Hello, World!")) == expected);
  CHECK(to_hex(hmac(Hash::sha256, key, pieces)) == expected);
}

TEST_CASE("Encodings give back any bytes") {
  CHECK(rc::check([](const std::string& bytes) {
    RC_ASSERT(*from_hex(to_hex(bytes)) == bytes);
    RC_ASSERT(*from_base64(to_base64(bytes)) == bytes);
    RC_ASSERT(*from_base64(to_base64url(bytes)) == bytes);
    RC_ASSERT(percent_decode(percent_encode(bytes)) == bytes);
    RC_ASSERT(JsonView::parse(json_string(bytes))->text() == bytes);
    RC_ASSERT(is_utf8(printable(bytes)));
  }));
}

TEST_CASE("A sender's text cannot steer a terminal or be cut inside a character") {
  CHECK(printable("a\n\x1b[2J\xff") == "a\\n\\u001b[2J\uFFFD");
  CHECK(utf8_head("承認", 5) == "承");
  CHECK(utf8_tail("承認", 5) == "認");
}

TEST_CASE("No cell of a CSV record runs as a formula") {
  const std::vector<std::string> cells = {"=1+1", "-5", "@a", "say \"hi\", twice"};
  CHECK(replace_all(csv_record(cells), "\"", "") == "'=1+1,-5,'@a,say hi, twice\r\n");
}

TEST_CASE("A secret is taken out wherever the output is split") {
  const std::string text = "a hunter2 b hunt";
  for (std::size_t at = 0; at <= text.size(); ++at) {
    Redactor redactor({"hunter2", ""});
    std::string safe = redactor.feed(text.substr(0, at));
    safe += redactor.feed(text.substr(at));
    CHECK(safe + redactor.finish() == "a [secret] b hunt");
  }
}

TEST_CASE("JSON is read in place, with every digit") {
  const auto json = JsonView::parse(
      "\xEF\xBB\xBF"
      R"( {"n": 12345678901234567890123, "a/b": ["\uD83E\uDD28"], "k": 1, "k": 2} )");
  REQUIRE(json);
  CHECK(json->at("/n")->text() == "12345678901234567890123");
  CHECK(json->at("/a~1b/0")->text() == "🤨");
  CHECK(json->at("/k")->text() == "2");
  CHECK_FALSE(json->at("/n/deeper"));
}

TEST_CASE("JSON may nest 128 deep and no deeper") {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(JsonView::parse(nested(128)));
  CHECK(JsonView::parse(nested(129)).error().message == "it is nested deeper than 128");
  CHECK_FALSE(JsonView::parse(nested(1'000'000)));
}

TEST_CASE("The JSON scanner agrees with nlohmann/json on what is valid") {
  const std::vector<std::string> tokens = {"{", "}", "[", "]",     ",",     ":",    " ",   "0",
                                           "1", "-", ".", "\"k\"", "\"\\n", "null", "tru", "\""};
  CHECK(rc::check([&] {
    for (int round = 0; round < 50; ++round) {
      const auto count = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 7));
      const std::string text = join(
          *rc::gen::container<std::vector<std::string>>(count, rc::gen::elementOf(tokens)), "");
      RC_ASSERT(static_cast<bool>(JsonView::parse(text)) == Json::accept(text));
    }
  }));
}

}  // namespace
}  // namespace ukebako
