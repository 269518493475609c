#include "model/document.h"

#include "base/calendar.h"
#include "base/encoding.h"
#include "base/text.h"
#include "model/form.h"

namespace ukebako {
namespace {

std::optional<std::string> field_named_by(std::string_view pointer) {
  const std::string_view token = pointer.substr(1);
  if (token.find('/') != std::string_view::npos) return std::nullopt;
  return replace_all(replace_all(token, "~1", "/"), "~0", "~");
}

}  // namespace

const Result<JsonView>& Document::json() const {
  if (json_) return *json_;
  json_ = JsonView::parse(request_.body, &outline_);
  if (*json_) return *json_;
  if (auto payload = find_form_field(request_, "payload")) {
    payload_ = std::move(*payload);
    json_ = JsonView::parse(payload_, &outline_);
  }
  return *json_;
}

std::optional<std::string> Document::select(const Selector& selector) const {
  const std::string_view argument = selector.argument();
  switch (selector.kind()) {
    case Selector::Kind::pointer: return select_pointer(argument);
    case Selector::Kind::header: return std::optional<std::string>(request_.headers.find(argument));
    case Selector::Kind::query: return find_field(request_.query, argument);
    case Selector::Kind::event: return select_fact(argument);
  }
  return std::nullopt;
}

std::vector<std::string> Document::select_all(const Selector& selector) const {
  std::vector<std::string> values;
  if (selector.kind() == Selector::Kind::query) {
    for (Field& field : parse_form(request_.query)) {
      if (field.name == selector.argument()) values.push_back(std::move(field.value));
    }
  } else if (selector.kind() == Selector::Kind::pointer && !json()) {
    const auto wanted = field_named_by(selector.argument());
    for_each_form_field(request_, [&](std::string_view name, std::string_view value) {
      if (name == wanted) values.emplace_back(value);
    });
  } else if (auto value = select(selector)) {
    values.push_back(std::move(*value));
  }
  return values;
}

std::optional<std::string> Document::select_pointer(std::string_view pointer) const {
  if (json()) {
    const auto value = json()->at(pointer, outline_);
    if (value && value->kind() != JsonView::Kind::null) return value->text();
    if (payload_.empty()) return std::nullopt;
  }
  const auto name = field_named_by(pointer);
  return name ? find_form_field(request_, *name) : std::nullopt;
}

std::optional<std::string> Document::select_fact(std::string_view name) const {
  if (name == "body") return request_.body;
  if (event_ == nullptr) return std::nullopt;
  if (name == "id") return event_->envelope.id;
  if (name == "source") return event_->source;
  if (name == "received_at") return to_rfc3339(event_->received_at);
  if (event_->envelope.type.empty()) return std::nullopt;
  return event_->envelope.type;
}

}  // namespace ukebako
