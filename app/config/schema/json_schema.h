// A JSON Schema of draft 4 or 7, ready to judge bodies. valijson walks the schema and the body;
// value_rules.h has the keywords that it would misjudge. Immutable, so safe from any thread.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/json_view.h"
#include "config/setting.h"

namespace valijson {
class Schema;
}

namespace ukebako::config {

class JsonSchema {
 public:
  // Null if the file has faults, which are recorded in the load that `named_by` belongs to.
  static std::shared_ptr<const JsonSchema> load(const std::string& path, const Setting& named_by);

  const std::string& name() const { return name_; }

  // The first thing that does not fit, as a clause: `/data/count is "3", but must be an integer`.
  // A body that is past a limit of checking does not fit either, and the clause names the limit.
  std::optional<std::string> mismatch(JsonView body) const;

 private:
  std::string name_;  // of the file, as written in the configuration
  std::shared_ptr<const valijson::Schema> compiled_;
  bool matches_keys_ = false;  // has patternProperties
};

}  // namespace ukebako::config
