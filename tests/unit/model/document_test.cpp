#include "model/document.h"

#include <catch2/catch.hpp>

namespace ukebako {
namespace {

std::string selected(const Request& request, std::string_view selector) {
  return Document(request).select(*Selector::parse(selector)).value_or("(missing)");
}

TEST_CASE("Selectors read the body, headers and the query as text") {
  const Request request{.query = "a=x+y&a=2",
                        .headers = {{"X-Kind", "push"}},
                        .body = R"({"one": 1, "text": "1", "none": null, "list": [true]})"};
  CHECK(selected(request, "/one") == "1");
  CHECK(selected(request, "/text") == "1");
  CHECK(selected(request, "/list") == "[true]");
  CHECK(selected(request, "/none") == "(missing)");
  CHECK(selected(request, "Header: x-kind") == "push");
  CHECK(selected(request, "query:a") == "x y");
}

TEST_CASE("A member is found however many there are, and however its key is spelled") {
  std::string many = R"({"a": 0)";
  for (int i = 0; i < 100; ++i) many += ", \"k" + std::to_string(i) + "\": " + std::to_string(i);
  CHECK(selected({.body = many + "}"}, "/k99") == "99");
  CHECK(selected({.body = R"({"a": 1, "\u0061": 2})"}, "/a") == "2");
  CHECK(selected({.body = R"({"a": {"b": 1}, "a": {"b": 2}})"}, "/a/b") == "2");
  CHECK(selected({.body = R"({"a": {"b": 1}})"}, "/b") == "(missing)");
}

TEST_CASE("A form's fields count as an object, and its payload as the JSON") {
  const Request request{
      .headers = {{"content-type", "Application/X-WWW-Form-Urlencoded; charset=UTF-8"}},
      .body = "payload=%7B%22zen%22%3A%22a+b%22%7D&mime=caf%E9"};
  CHECK(selected(request, "/zen") == "a b");
  CHECK(selected(request, "/mime") == "caf\xE9");
}

TEST_CASE("A multipart form gives its fields and passes over its files") {
  const Request request{
      .headers = {{"Content-Type", R"(multipart/form-data; boundary="b")"}},
      .body =
          "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a\"\r\n\r\nx\r\n"
          "--b\r\nContent-Disposition: form-data; name=\"名\"\r\n\r\n1\r\n2\r\n--b--\r\n"};
  CHECK(selected(request, "/名") == "1\r\n2");
  CHECK(selected(request, "/f") == "(missing)");
}

TEST_CASE("A faulty selector says how to write one") {
  CHECK_THAT(Selector::parse("data.id").error().message, Catch::Contains("/data/id"));
  CHECK_THAT(Selector::parse("event:typ").error().message, Catch::Contains(R"(mean "type")"));
  CHECK_FALSE(Selector::parse("/a~b"));
}

}  // namespace
}  // namespace ukebako
