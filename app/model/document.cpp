#include "model/document.h"

#include "base/calendar.h"
#include "base/text.h"
#include "model/form.h"

namespace ukebako {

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

std::optional<std::string> Document::select_pointer(std::string_view pointer) const {
  if (json()) {
    const auto value = json()->at(pointer, outline_);
    if (value && value->kind() != JsonView::Kind::null) return value->text();
    if (payload_.empty()) return std::nullopt;
  }
  const std::string_view token = pointer.substr(1);
  if (token.find('/') != std::string_view::npos) return std::nullopt;
  return find_form_field(request_, replace_all(replace_all(token, "~1", "/"), "~0", "~"));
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
