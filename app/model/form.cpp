#include "model/form.h"

#include <tuple>

#include "base/text.h"

namespace ukebako {
namespace {

using FieldVisitor = FunctionRef<void(std::string_view, std::string_view)>;

// The value of `name` in a header such as `form-data; name="a;b"; filename=c`.
std::optional<std::string_view> header_parameter(std::string_view header, std::string_view name) {
  header = split_once(header, ';').second;
  while (!header.empty()) {
    std::string_view key;
    std::string_view value;
    std::tie(key, header) = split_once(header, '=');
    if (header.starts_with('"')) {
      std::tie(value, header) = split_once(header.substr(1), '"');
      header = split_once(header, ';').second;
    } else {
      std::tie(value, header) = split_once(header, ';');
      value = trim(value);
    }
    if (equals_ignoring_case(trim(key), name)) return value;
  }
  return std::nullopt;
}

// `part` starts at the end of its boundary's line.
void visit_part(std::string_view part, FieldVisitor visit) {
  part = split_once(part, '\n').second;
  std::string_view disposition;
  for (;;) {
    std::string_view line;
    std::tie(line, part) = split_once(part, '\n');
    if (trim(line).empty()) break;
    if (starts_with_ignoring_case(line, "Content-Disposition:")) disposition = line;
  }
  const auto name = header_parameter(disposition, "name");
  if (name && !header_parameter(disposition, "filename")) visit(*name, part);
}

void visit_multipart(std::string_view body, std::string_view boundary, FieldVisitor visit) {
  const std::string delimiter = "\n--" + std::string(boundary);
  const std::size_t first = body.find(std::string_view(delimiter).substr(1));
  if (first == std::string_view::npos) return;
  body.remove_prefix(first + delimiter.size() - 1);
  while (!body.starts_with("--")) {
    const std::size_t end = body.find(delimiter);
    if (end == std::string_view::npos) return;
    visit_part(body.substr(0, end > 0 && body[end - 1] == '\r' ? end - 1 : end), visit);
    body.remove_prefix(end + delimiter.size());
  }
}

}  // namespace

std::optional<std::string> foreign_charset(const Request& request) {
  const auto name = header_parameter(request.headers.find("Content-Type").value_or(""), "charset");
  if (!name || name->empty() || replace_all(to_lower(*name), "-", "") == "utf8") return {};
  return std::string(*name);
}

void for_each_form_field(const Request& request, FieldVisitor visit) {
  const std::string type = request.headers.media_type();
  if (type == kFormType) {
    for_each_field(request.body, [&](std::string_view name, std::string_view value) {
      visit(form_decode(name), form_decode(value));
    });
  } else if (type == kMultipartType) {
    constexpr std::size_t kLongestBoundary = 256;  // RFC 2046 allows 70
    const auto boundary = header_parameter(*request.headers.find("Content-Type"), "boundary");
    if (boundary && boundary->size() <= kLongestBoundary) {
      visit_multipart(request.body, *boundary, visit);
    }
  }
}

std::optional<std::string> find_form_field(const Request& request, std::string_view name) {
  std::optional<std::string> found;
  for_each_form_field(request, [&](std::string_view candidate, std::string_view value) {
    if (!found && candidate == name) found = value;
  });
  return found;
}

}  // namespace ukebako
