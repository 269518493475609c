// What one run of a script has done so far, and the host functions through which it does so. Their
// signatures are described in services/host.js. For one thread.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps_script/project.h"
#include "apps_script/secret_masker.h"
#include "apps_script/service_library.h"
#include "base/message.h"
#include "sheets/sheet_draft.h"

namespace ukebako::apps_script {

class RunContext final : public js::Host {
 public:
  RunContext(const ProjectSettings& project_settings, const Dependencies& project_dependencies,
             const RunParameters& parameters);

  Value call(std::string_view name, const List& arguments) override;
  bool should_interrupt() override;

  Duration time_left() const;                    // never zero, which some callees take for no limit
  void abort(Verdict verdict, Message summary);  // the first reason counts
  void abort(const js::RunError& error);         // unless the script threw it
  const std::optional<Outcome>& abort_outcome() const { return abort_outcome_; }

  void log(std::string_view line);
  std::string_view log_text() const { return log_; }  // its end, at least

  // For what went wrong although the run may succeed. It holds no text from a sender.
  void warn(Message message);
  std::optional<Message> warning() const;

  // Waits for the destination's books, unless they are held. Whether they are.
  bool try_hold(Duration timeout);

  // These two take the hold, or abort the run.
  WorkbookChanges& changes();
  BookDraft& book(const std::string& name);

  // Null if the run has held nothing.
  std::shared_ptr<const WorkbookChanges> finish();

  const ProjectSettings& settings;
  const Dependencies& dependencies;
  const std::stop_token stop;
  SecretMasker secrets;
  std::vector<std::shared_ptr<SheetDraft>> open_sheets;  // the services know them by index
  std::size_t changes_size = 0;

 private:
  BookLock wait_for_books(std::vector<std::string> names, Duration timeout) const;
  [[noreturn]] void give_up_waiting();

  const RunParameters& parameters_;
  const SteadyTime deadline_;
  std::optional<Outcome> abort_outcome_;
  std::string log_;
  std::vector<Message> warnings_;
  WorkbookChanges changes_;
  std::map<std::string, BookDraft> books_;
};

struct HostFunction {
  std::string_view name;
  Value (*call)(RunContext& run, const List& arguments);
};

std::span<const HostFunction> sheet_functions();
std::span<const HostFunction> setting_functions();
std::span<const HostFunction> property_functions();
std::span<const HostFunction> trigger_functions();
std::span<const HostFunction> external_functions();
std::span<const HostFunction> utility_functions();

}  // namespace ukebako::apps_script
