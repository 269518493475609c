#include "config/schema/json_schema.h"

// First, since it makes valijson throw where it would abort.
#include "config/schema/view_adapter.h"

// The others.
#include <fmt/core.h>

#include <mutex>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "base/files.h"
#include "config/schema/rewrite.h"

namespace ukebako::config {
namespace {

using valijson::ValidationResults;

constexpr std::size_t kLargestSchemaFile = 4 * kMiB;
constexpr std::size_t kLargeBody = 256 * kKiB;  // from here, one is checked at a time
constexpr std::size_t kMostErrorsKept = 64;

// Runs before anything else in each schema, so it also keeps the check within its limits.
class RulesConstraint : public valijson::constraints::PolyConstraint {
 public:
  explicit RulesConstraint(ValueRules rules) : rules_(std::move(rules)) {}

  bool validate(const valijson::adapters::Adapter& target, const std::vector<std::string>& context,
                ValidationResults* results) const override {
    Effort::spend(context.size() * sizeof(std::string));  // valijson copies it at each step
    if (results != nullptr && results->numErrors() > kMostErrorsKept) {
      const ValidationResults::Error first = *results->begin();
      *results = {};
      results->pushError(first);
    }
    // For propertyNames, valijson brings each key in an adapter of its own.
    const auto* value = dynamic_cast<const ViewAdapter*>(&target);
    const auto complaint = value != nullptr
                               ? rules_.complaint(value->view)
                               : rules_.complaint(*JsonView::parse(json_string(target.asString())));
    if (complaint && results != nullptr) results->pushError(context, *complaint);
    return !complaint;
  }

 private:
  Constraint* cloneInto(void* place) const override { return new (place) RulesConstraint(*this); }
  std::size_t sizeOf() const override { return sizeof(RulesConstraint); }

  ValueRules rules_;
};

class RulesBuilder : public valijson::ConstraintBuilder {
 public:
  explicit RulesBuilder(const std::vector<ValueRules>& rules) : rules_(rules) {}

  valijson::constraints::Constraint* make(const valijson::adapters::Adapter& index) const override {
    return new RulesConstraint(rules_.at(index.asInteger()));
  }

 private:
  const std::vector<ValueRules>& rules_;
};

// valijson's context is "<root>" and then each step in brackets.
std::string pointer_of(const std::vector<std::string>& context) {
  std::string pointer;
  for (std::size_t i = 1; i < context.size(); ++i) {
    const std::string step = context[i].substr(1, context[i].size() - 2);
    pointer += '/' + replace_all(replace_all(step, "~", "~0"), "/", "~1");
  }
  return pointer;
}

// From one of valijson's sentences to what follows "but". Those of ValueRules are in that form.
std::string as_complaint(std::string_view description) {
  if (description.ends_with('.')) description.remove_suffix(1);
  if (const std::size_t at = description.find(" should "); at != std::string_view::npos) {
    if (!description.starts_with("must")) return "must" + std::string(description.substr(at + 7));
  }
  constexpr auto kRewordings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"Failed to any values", "must hold an item that fits `contains`"},
       {"Failed to validate against exactly one", "must fit only one schema of `oneOf`"},
       {"Failed to validate", "must have only keys that fit `propertyNames`"}});
  for (const auto& [start, complaint] : kRewordings) {
    if (description.starts_with(start)) return std::string(complaint);
  }
  return std::string(description);
}

std::string explain_mismatch(const ValidationResults::Error& error, JsonView body) {
  constexpr std::size_t kLongestPointer = 200;
  const auto shown = [](std::string_view pointer) {
    return pointer.empty() ? "it" : printable(utf8_head(pointer, kLongestPointer));
  };
  const std::string& description = error.description;
  const std::string pointer = pointer_of(error.context);
  if (description.starts_with("Missing ")) {
    const std::size_t from = description.find('\'') + 1;
    return shown(pointer + '/' + description.substr(from, description.rfind('\'') - from)) +
           " is missing";
  }
  return fmt::format("{} is {}, but {}", shown(pointer),
                     excerpt_of(body.at(pointer).value_or(body)), as_complaint(description));
}

bool mentions_alternatives(const ValidationResults::Error& error) {
  return error.description.starts_with("Failed to validate against any");
}

}  // namespace

std::shared_ptr<const JsonSchema> JsonSchema::load(const std::string& path,
                                                   const Setting& named_by) {
  const auto text = named_by.accept(read_file(path, kLargestSchemaFile));
  if (!text) return nullptr;
  auto schema = std::make_shared<JsonSchema>();
  schema->name_ = named_by.text().value();
  const RewrittenSchema rewritten = rewrite_schema(schema->name_, *text);
  bool is_sound = true;
  for (const Fault& fault : rewritten.faults) {
    named_by.reading().faults.push_back(fault);
    is_sound &= fault.is_warning;
  }
  if (!is_sound) return nullptr;

  const Result<JsonView> json = JsonView::parse(rewritten.json);
  if (!json) {
    named_by.fault("This schema is nested too deeply. Move parts of it to `definitions`.");
    return nullptr;
  }
  auto compiled = std::make_shared<valijson::Schema>();
  valijson::SchemaParser parser(valijson::SchemaParser::kDraft7);
  parser.addConstraintBuilder(std::string(kRulesKeyword), new RulesBuilder(rewritten.rules));
  parser.populateSchema(ViewAdapter(*json), *compiled);
  schema->compiled_ = std::move(compiled);
  schema->matches_keys_ = rewritten.matches_keys;
  return schema;
}

std::optional<std::string> JsonSchema::mismatch(JsonView body) const {
  static std::mutex large_bodies;
  std::unique_lock turn(large_bodies, std::defer_lock);
  if (body.raw().size() >= kLargeBody) turn.lock();

  ValidationResults errors;
  try {
    const Effort effort(body.raw().size(), matches_keys_);
    if (valijson::Validator().validate(*compiled_, ViewAdapter(body), &errors)) return std::nullopt;
  } catch (const TooHard& limit) {
    return limit.what();
  }
  const bool had_alternatives = std::any_of(errors.begin(), errors.end(), mentions_alternatives);
  return explain_mismatch(*errors.begin(), body) +
         (had_alternatives ? ", and no other alternative of the schema fits" : "");
}

}  // namespace ukebako::config
