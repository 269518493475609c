// A request opened for selectors. It borrows the request, and reads the body only when asked.
// For one thread at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_view.h"
#include "model/event.h"
#include "model/selector.h"

namespace ukebako {

class Document {
 public:
  // Without an event, of the `event:` selectors only `event:body` has a value.
  explicit Document(const Request& request) : request_(request) {}
  explicit Document(const Event& event) : request_(event.request), event_(&event) {}
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Request& request() const { return request_; }

  // The body as JSON, whatever its content type claims; or else the JSON in a form's `payload`
  // field, which is how GitHub and Slack send it. The error completes "it is not JSON: ".
  const Result<JsonView>& json() const;

  // The value as text: a string's content, and other JSON as written. Null counts as missing.
  // A pointer that finds nothing in json() may name a form's field.
  std::optional<std::string> select(const Selector& selector) const;

  // Every value, where a field of the query or of a form is repeated.
  std::vector<std::string> select_all(const Selector& selector) const;

 private:
  std::optional<std::string> select_pointer(std::string_view pointer) const;
  std::optional<std::string> select_fact(std::string_view name) const;

  const Request& request_;
  const Event* event_ = nullptr;
  mutable std::string payload_;  // what json_ points into, for a form
  mutable std::optional<Result<JsonView>> json_;
  mutable JsonView::Outline outline_;  // so that each selector need not scan the whole body
};

}  // namespace ukebako
