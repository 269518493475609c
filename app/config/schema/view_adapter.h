// Lets valijson read a JsonView, so that no body is parsed into a tree. Only the entries of the
// arrays and objects that a check is inside take memory. For json_schema.cpp alone, as it brings in
// valijson. For one thread.
#pragma once

#define VALIJSON_USE_EXCEPTIONS 1

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <valijson/internal/basic_adapter.hpp>
#include <valijson/internal/frozen_value.hpp>
#include <vector>

#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/schema/effort.h"

namespace ukebako::config {

class ViewAdapter;

// valijson copies arrays and objects freely, so they share their entries.
class ViewArray {
 public:
  struct const_iterator : std::vector<ViewAdapter>::const_iterator {
    void advance(std::ptrdiff_t steps);
    const_iterator& operator--();
  };

  explicit ViewArray(std::optional<JsonView> view = {});

  const_iterator begin() const;
  const_iterator end() const;
  std::size_t size() const;

 private:
  std::shared_ptr<std::vector<ViewAdapter>> elements_;
};

class ViewObject {
 public:
  using Members = std::map<std::string, ViewAdapter>;
  using const_iterator = Members::const_iterator;

  explicit ViewObject(std::optional<JsonView> view = {});

  const_iterator begin() const { return members_->begin(); }
  const_iterator end() const { return members_->end(); }
  const_iterator find(const std::string& key) const;
  std::size_t size() const { return members_->size(); }

 private:
  std::shared_ptr<Members> members_;
};

// Numbers in a body are judged by ValueRules. Here only the counts in a schema are read.
struct ViewValue {
  using Kind = JsonView::Kind;

  static bool hasStrictTypes() { return true; }
  bool isArray() const { return view.kind() == Kind::array; }
  bool isObject() const { return view.kind() == Kind::object; }
  bool isString() const { return view.kind() == Kind::string; }
  bool isBool() const { return view.kind() == Kind::boolean; }
  bool isNull() const { return view.kind() == Kind::null; }
  bool isNumber() const { return view.kind() == Kind::number; }
  bool isInteger() const { return isNumber(); }
  static bool isDouble() { return false; }

  static bool getDouble(double& /*result*/) { return false; }
  bool getBool(bool& result) const {
    result = view.raw() == "true";
    return isBool();
  }
  bool getInteger(std::int64_t& result) const {
    result = parse_integer(view.raw()).value_or(0);
    return isNumber();
  }
  bool getString(std::string& result) const {
    if (!isString()) return false;
    Effort::spend(view.raw().size());
    result = to_utf8(view.text());
    std::replace(result.begin(), result.end(), '\0', ' ');  // valijson would count only up to it
    return true;
  }
  bool getArraySize(std::size_t& result) const {
    if (isArray()) result = ViewArray(view).size();
    return isArray();
  }
  bool getObjectSize(std::size_t& result) const {
    if (isObject()) result = ViewObject(view).size();
    return isObject();
  }
  std::optional<ViewArray> getArrayOptional() const {
    return isArray() ? std::optional(ViewArray(view)) : std::nullopt;
  }
  std::optional<ViewObject> getObjectOptional() const {
    return isObject() ? std::optional(ViewObject(view)) : std::nullopt;
  }
  static valijson::adapters::FrozenValue* freeze() {
    throw std::logic_error("enum and const are left to ValueRules");
  }

  JsonView view;
};

class ViewAdapter
    : public valijson::adapters::BasicAdapter<ViewAdapter, ViewArray,
                                              std::pair<const std::string, ViewAdapter>, ViewObject,
                                              ViewValue> {
 public:
  explicit ViewAdapter(JsonView json) : BasicAdapter(ViewValue{json}), view(json) {}

  const JsonView view;
};

inline ViewArray::ViewArray(std::optional<JsonView> view)
    : elements_(std::make_shared<std::vector<ViewAdapter>>()) {
  if (!view) return;
  Effort::for_each(*view, [&](std::string_view, JsonView item) { elements_->emplace_back(item); });
}

inline void ViewArray::const_iterator::advance(std::ptrdiff_t steps) { *this += steps; }
inline ViewArray::const_iterator& ViewArray::const_iterator::operator--() {
  advance(-1);
  return *this;
}
inline ViewArray::const_iterator ViewArray::begin() const { return {elements_->cbegin()}; }
inline ViewArray::const_iterator ViewArray::end() const { return {elements_->cend()}; }
inline std::size_t ViewArray::size() const { return elements_->size(); }

inline ViewObject::ViewObject(std::optional<JsonView> view)
    : members_(std::make_shared<Members>()) {
  if (!view) return;
  Effort::for_each(*view, [&](std::string_view key, JsonView value) {
    members_->erase(std::string(key));  // of repeated keys the last counts
    members_->emplace(key, value);
  });
}

inline ViewObject::const_iterator ViewObject::find(const std::string& key) const {
  return members_->find(key);
}

}  // namespace ukebako::config

template <>
struct valijson::adapters::AdapterTraits<ukebako::config::ViewAdapter> {
  using DocumentType = ukebako::JsonView;
};
