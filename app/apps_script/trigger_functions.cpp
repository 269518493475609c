// The host functions behind ScriptApp's triggers.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "apps_script/run_context.h"
#include "base/crypto.h"

namespace ukebako::apps_script {
namespace {

constexpr std::size_t kMaxOwnTriggers = 20;
constexpr std::int64_t kLongestRhythm = 1000;

// The script's own, as this run has left them so far.
std::vector<Trigger> own_triggers(RunContext& run) {
  const WorkbookChanges& changes = run.changes();
  std::vector<Trigger> triggers = run.dependencies.workbooks.triggers(run.settings.name);
  std::erase_if(triggers, [&](const Trigger& trigger) {
    return trigger.is_configured || changes.removed_triggers.contains(trigger.id);
  });
  triggers.insert(triggers.end(), changes.added_triggers.begin(), changes.added_triggers.end());
  return triggers;
}

// Digits, as at Google. They grow, which lists triggers in the order in which they were made.
std::string new_trigger_id(const std::vector<Trigger>& others, Time now) {
  constexpr std::int64_t kPerMillisecond = 1'000'000;
  std::int64_t id = to_unix_ms(now) * kPerMillisecond +
                    static_cast<std::int64_t>(random_fraction() * kPerMillisecond);
  if (!others.empty()) id = std::max<std::int64_t>(id, std::stoll(others.back().id) + 1);
  return std::to_string(id);
}

Value list_triggers(RunContext& run, const List& /*none*/) {
  List pairs;
  for (const auto& entry : run.settings.triggers) {
    pairs.emplace_back(make_list(entry.first, entry.first));
  }
  for (const Trigger& trigger : own_triggers(run)) {
    pairs.emplace_back(make_list(trigger.id, trigger.function));
  }
  return pairs;
}

Value add_trigger(RunContext& run, const List& arguments) {
  const std::vector<Trigger> others = own_triggers(run);
  if (others.size() >= kMaxOwnTriggers) {
    throw HostException(fmt::format(
        "This script has too many triggers: it can make {}. Delete some first, such as those that "
        "have fired for the only time.",
        kMaxOwnTriggers));
  }
  const Time now = run.dependencies.clock.now();
  Trigger trigger{.id = new_trigger_id(others, now),
                  .function = arguments.at(0).text(),
                  .every = static_cast<int>(arguments.at(2).integer(1, kLongestRhythm)),
                  .time_zone = arguments.at(3).text(),
                  .planned_at = now};
  value_or_throw(check_function_name(trigger.function));
  if (const Time* moment = arguments.at(1).get_if<Time>()) {
    trigger.due_at = *moment;
  } else {
    trigger.schedule = arguments.at(1).text();
    value_or_throw(check_schedule(*trigger.schedule));
    trigger = started(trigger, now);
  }
  run.changes().added_triggers.push_back(trigger);
  return trigger.id;
}

Value remove_trigger(RunContext& run, const List& arguments) {
  const std::string& id = arguments.at(0).text();
  if (run.settings.triggers.contains(id)) {
    const Message warning("script.configured_trigger",
                          "The script cannot delete the trigger of {function}, which is in the "
                          "configuration. It goes on firing.",
                          id);
    run.log(warning.text());
    run.warn(warning);
    return {};
  }
  WorkbookChanges& changes = run.changes();
  const auto is_it = [&](const Trigger& trigger) { return trigger.id == id; };
  if (std::erase_if(changes.added_triggers, is_it) == 0 &&
      std::ranges::any_of(own_triggers(run), is_it)) {
    changes.removed_triggers.insert(id);
  }
  return {};
}

}  // namespace

std::span<const HostFunction> trigger_functions() {
  static constexpr auto kFunctions = std::to_array<HostFunction>({
      {"listTriggers", list_triggers},
      {"addTrigger", add_trigger},
      {"removeTrigger", remove_trigger},
  });
  return kFunctions;
}

}  // namespace ukebako::apps_script
