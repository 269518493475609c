// A borrowed callable, for callbacks that do not outlive the call. Unlike std::function it neither
// allocates nor copies. As thread-safe as the callable.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace ukebako {

template <typename Signature>
class FunctionRef;

template <typename R, typename... Args>
class FunctionRef<R(Args...)> {
 public:
  template <typename F, typename = std::enable_if_t<std::is_invocable_r_v<R, const F&, Args...>>>
  FunctionRef(const F& callable)
      : callable_(std::addressof(callable)), call_([](const void* target, Args... args) -> R {
          return static_cast<R>((*static_cast<const F*>(target))(std::forward<Args>(args)...));
        }) {}

  R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

}  // namespace ukebako
