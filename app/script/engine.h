// One use of QuickJS: fresh globals, the services as modules that load when first needed, and no
// way out but the Host. An Engine is for the thread that made it; compile() is safe from any.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/units.h"
#include "script/value.h"

namespace ukebako::script {

constexpr std::size_t kMaxMemory = 256 * kMiB;
constexpr std::size_t kMaxStack = 4 * kMiB;  // or half of the thread's, if that is less

struct Thrown {
  std::string message;  // such as "TypeError: x is not a function"
  std::string stack;    // the script's own frames, one a line
  int line = 1;
};

struct Bytecode {
  std::string bytes;
};

Result<Bytecode, Thrown> compile(const std::string& file_name, const std::string& code);

class Host {
 public:
  virtual ~Host() = default;

  // `host.NAME(...)` in the services. Throws a Refusal, or nothing.
  virtual Value call(std::string_view name, const List& arguments) = 0;

  // Asked often. Once it is true the script ends, and cannot catch that.
  virtual bool must_end() = 0;
};

class Engine {
 public:
  explicit Engine(Host& host);
  ~Engine();

  // Runs a file in the global scope.
  Result<Value, Thrown> evaluate(const Bytecode& file);

  // Calls an export of a file in services/, and waits for its promise if it returns one.
  Result<Value, Thrown> call(const std::string& service, const char* function,
                             const List& arguments = {});

  bool ran_out_of_memory() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ukebako::script
