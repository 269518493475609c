#include "apps_script/run_context.h"

#include <algorithm>
#include <utility>

#include "base/utf8.h"

namespace ukebako::apps_script {
namespace {

const HostFunction& find_host_function(std::string_view name) {
  for (const auto functions : {sheet_functions(), setting_functions(), property_functions(),
                               trigger_functions(), utility_functions(), external_functions()}) {
    for (const HostFunction& function : functions) {
      if (function.name == name) return function;
    }
  }
  throw HostException("There is no host function " + in_quotes(name) + '.');
}

}  // namespace

RunContext::RunContext(const ProjectSettings& project_settings,
                       const Dependencies& project_dependencies, const RunParameters& parameters)
    : settings(project_settings),
      dependencies(project_dependencies),
      stop(parameters.stop),
      parameters_(parameters),
      deadline_(dependencies.clock.steady() + parameters.timeout) {
  for (const auto& [name, secret] : settings.secret_properties) secrets.add(name, secret);
  const auto* web = std::get_if<WebCall>(&parameters.call);
  const std::string& token = web != nullptr ? web->token : settings.web_app_token;
  secrets.add("", token);
  if (token != settings.web_app_token) secrets.add("web app", settings.web_app_token);
}

Value RunContext::call(std::string_view name, const List& arguments) {
  try {
    return find_host_function(name).call(*this, arguments);
  } catch (const HostException&) {
    throw;
  } catch (const std::logic_error& error) {  // too few arguments, or past a sheet's limit
    throw HostException(error.what());
  } catch (const std::exception& error) {
    // Not the script's doing, so the script must not catch it and carry on without its data.
    abort(Verdict::retry,
          Message("script.fault", "The run could not go on: {cause}", error.what()));
    return {};
  }
}

bool RunContext::should_interrupt() {
  if (stop.stop_requested()) abort({js::RunError::Kind::stopped});
  if (dependencies.clock.steady() >= deadline_) abort({js::RunError::Kind::timed_out});
  return abort_outcome_.has_value();
}

Duration RunContext::time_left() const {
  return std::max(std::chrono::ceil<Duration>(deadline_ - dependencies.clock.steady()), 1ms);
}

void RunContext::abort(Verdict verdict, Message summary) {
  if (!abort_outcome_) abort_outcome_ = Outcome{.verdict = verdict, .summary = std::move(summary)};
}

void RunContext::abort(const js::RunError& error) {
  switch (error.kind) {
    case js::RunError::Kind::threw: return;
    case js::RunError::Kind::stopped:
      return abort(Verdict::interrupted, Message("script.stopped", "The script was stopped."));
    case js::RunError::Kind::timed_out:
      return abort(Verdict::permanent,
                   Message("script.timed_out", "The script ran past its timeout of {timeout}.",
                           format_duration(parameters_.timeout)));
    case js::RunError::Kind::out_of_memory:
      return abort(Verdict::permanent,
                   Message("script.out_of_memory", "The script needed more than {size}.",
                           format_size(kMaxMemory)));
    case js::RunError::Kind::engine_failed: return abort(Verdict::retry, error.message);
  }
}

void RunContext::log(std::string_view line) {
  const std::string safe = std::string(utf8_head(secrets.redact(line), kMaxExcerpt / 2)) + '\n';
  if (parameters_.on_output) parameters_.on_output(safe);
  log_ += safe;
  if (log_.size() > 4 * kMaxExcerpt) log_ = std::string(utf8_tail(log_, 2 * kMaxExcerpt));
}

void RunContext::warn(Message message) {
  constexpr std::size_t kMostWarnings = 3;
  const bool is_new = std::find(warnings_.begin(), warnings_.end(), message) == warnings_.end();
  if (is_new && warnings_.size() < kMostWarnings) warnings_.push_back(std::move(message));
}

std::optional<Message> RunContext::warning() const {
  return warnings_.empty() ? std::nullopt : std::optional(Message::sentences(warnings_));
}

BookLock RunContext::wait_for_books(std::vector<std::string> names, Duration timeout) const {
  return dependencies.workbooks.hold(std::move(names), std::min(timeout, time_left()), stop);
}

void RunContext::give_up_waiting() {
  const Message reason("script.book_in_use", "The book {book} stayed in use by others.",
                       in_quotes(settings.book));
  if (!stop.stop_requested()) abort(Verdict::retry, reason);
  throw HostException(reason.text());
}

// All of the books at once, so that two scripts that open theirs in different orders cannot each
// wait for the other. Scripts whose books are not known in advance take turns instead, through a
// name that no book can have.
bool RunContext::try_hold(Duration timeout) {
  if (changes_.hold) return true;
  std::vector<std::string> names = {settings.book};
  for (const auto& mapping : settings.books) names.push_back(mapping.second);
  if (settings.has_book_for_each_id) names.emplace_back();
  changes_.hold = wait_for_books(std::move(names), timeout);
  return changes_.hold != nullptr;
}

WorkbookChanges& RunContext::changes() {
  if (!try_hold(time_left())) give_up_waiting();
  return changes_;
}

BookDraft& RunContext::book(const std::string& name) {
  changes();
  if (settings.has_book_for_each_id && name != settings.book && !books_.contains(name)) {
    BookLock held = wait_for_books({name}, time_left());
    if (!held) give_up_waiting();
    changes_.hold = std::make_shared<std::pair<BookLock, BookLock>>(changes_.hold, std::move(held));
  }
  const auto [entry, is_new] = books_.try_emplace(name, dependencies.workbooks, name, changes_size);
  BookDraft& draft = entry->second;
  if (is_new && name == settings.book) {
    for (const std::string& sheet : settings.sheets) draft.find_or_add(sheet);
  }
  if (draft.sheets().empty()) draft.find_or_add("Sheet1");
  return draft;
}

std::shared_ptr<const WorkbookChanges> RunContext::finish() {
  if (!changes_.hold) return nullptr;
  for (auto& entry : books_) entry.second.finish(changes_);
  changes_.destination = settings.name;
  changes_.at = dependencies.clock.now();
  return std::make_shared<const WorkbookChanges>(std::move(changes_));
}

}  // namespace ukebako::apps_script
