#include "server/loader.h"

#include <fmt/core.h>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/exit.h"
#include "base/files.h"
#include "base/text.h"
#include "config/lenient.h"
#include "server/fallback.h"
#include "server/service_user.h"

namespace ukebako::server {
namespace {

Loader::Errors errors_among(config::Problems problems) {
  std::erase_if(problems, [](const config::Problem& problem) { return problem.is_warning; });
  return config::texts_of(problems);
}

void set_admin_tokens(Loader::Loaded& loaded, std::vector<std::string> tokens) {
  auto config = std::make_shared<config::Config>(*loaded.config);
  config->admin.users.at(kAdminUser).tokens = std::move(tokens);
  loaded.config = std::move(config);
}

Result<Loader::Loaded> with_admin_token(Loader::Loaded loaded) {
  if (!loaded.config->admin.tokens().empty()) return loaded;
  const std::string token = to_base64url(random_bytes(32));
  const Result<> created =
      create_file(config::admin_token_path(loaded.config->data_dir), token + '\n');
  if (!created) return created.error();
  set_admin_tokens(loaded, {token});
  return loaded;
}

}  // namespace

apps_script::LintResult lint_script(const config::ScriptKind& script) {
  return apps_script::lint(script.sources,
                           {script.triggers, script.has_book_for_each_id, script.time_zone});
}

config::Problems find_script_problems(const config::ScriptKind& script) {
  config::Problems problems;
  for (const apps_script::Diagnostic& found : lint_script(script).diagnostics) {
    problems.push_back({found.file, found.line, found.message,
                        found.severity == apps_script::Diagnostic::Severity::warning});
  }
  return problems;
}

[[noreturn]] void refuse_configuration(const std::string& errors) {
  throw ExitException("The configuration cannot be used.\n" + errors, Exit::misused);
}

Loader::Loaded Loader::load_at_start() {
  become_service_user(path_);
  Result<Loaded, Errors> real = load(config::read_config_file(path_));
  if (real) path_ = real->file.path;
  Loaded loaded = real ? *std::move(real) : load_copy(real.error());
  must(create_data_dir(loaded.config->data_dir));
  return must(with_admin_token(std::move(loaded)));
}

Result<Loader::Loaded, Loader::Errors> Loader::load_again(const config::Config& running) const {
  Result<Loaded, Errors> loaded = load(config::read_config_file(path_));
  if (!loaded) return loaded;
  if (loaded->config->data_dir == running.data_dir) {
    Result<Loaded> complete = with_admin_token(*std::move(loaded));
    if (!complete) return Errors{complete.error().message};
    return *std::move(complete);
  }
  // A new data folder is not in use until a restart, and nor is a token generated into it.
  if (loaded->config->admin.tokens().empty()) set_admin_tokens(*loaded, running.admin.tokens());
  return loaded;
}

Result<> Loader::keep_copy(const Loaded& loaded) const {
  if (!fallback_ || !loaded.errors.empty()) return Done{};
  return write_fallback(*fallback_, loaded.file);
}

Result<Loader::Loaded, Loader::Errors> Loader::load(
    const Result<config::File, config::Problems>& file) const {
  if (!file) return errors_among(file.error());
  const auto loaded =
      fallback_
          ? config::load_with_unusable_destinations(*file, find_script_problems)
          : config::finish(config::read_draft(*file, config::Secrets::all(), find_script_problems));
  if (!loaded) return errors_among(loaded.error());
  return Loaded{*loaded, *file};
}

Loader::Loaded Loader::load_copy(const Errors& errors) const {
  if (!fallback_) refuse_configuration(join(errors, "\n"));
  // The copy names commands, and its owner could have edited it. It must not run them as root.
  become_owner_of(*fallback_);
  const Result<config::File> file = read_fallback(*fallback_);
  Result<Loaded, Errors> copy = file ? load(*file) : Errors{file.error().message};
  if (!copy) {
    refuse_configuration(fmt::format("{}\nThe fallback copy cannot be used either.\n{}",
                                     join(errors, "\n"), join(copy.error(), "\n")));
  }
  become_owner_of(copy->config->data_dir);
  copy->errors = errors;
  return *std::move(copy);
}

}  // namespace ukebako::server
