// Values into and out of QuickJS. For the thread of the context. Only engine.cpp needs this.
#pragma once

#include <quickjs/quickjs.h>

#include <string>

#include "script/value.h"

namespace ukebako::script {

// Owns one reference to a JavaScript value.
class Owned {
 public:
  Owned(JSContext* context, JSValue value) : context_(context), value_(value) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { JS_FreeValue(context_, value_); }

  JSValue operator*() const { return value_; }

 private:
  JSContext* context_;
  JSValue value_;
};

// A new reference, or JS_EXCEPTION.
JSValue to_js(JSContext* context, const Value& value);

// Takes what it allocates off `budget`. Throws a Refusal past that, or for any other type.
Value from_js(JSContext* context, JSValue value, std::size_t& budget);

// String(value), or "" if that throws.
std::string text_of(JSContext* context, JSValue value);

}  // namespace ukebako::script
