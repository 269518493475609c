// `add source` and `add destination`: everyday changes without writing TOML.
#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <iterator>

#include "base/text.h"
#include "base/utf8.h"
#include "cli/config_files.h"
#include "cli/configuration.h"
#include "config/setting.h"

namespace ukebako::cli {
namespace {

constexpr const char* kApplyAdvice = "To apply it: ukebako reload";

// From a prompt that does not show it, or else from standard input. Empty if there is none.
std::string ask_for_secret(const std::string& prompt) {
  if (isatty(STDIN_FILENO) != 0) {
    const char* typed = getpass(prompt.c_str());  // NOLINT(concurrency-mt-unsafe): one thread
    return std::string(trim(typed != nullptr ? typed : ""));
  }
  const std::string piped(std::istreambuf_iterator<char>(std::cin), {});
  return std::string(trim(without_bom(piped)));
}

template <typename Tables>
std::string unused_name(const Arguments& arguments, std::string_view noun, const Tables& taken) {
  std::string name = must(config::parse_name(arguments.get("NAME")), Exit::misused);
  if (!taken.contains(name)) return name;
  throw UsageException("There is a {} named {} already. Choose another name.", noun, name);
}

Exit add_source(const Arguments& arguments) {
  const auto config = load_configuration(arguments, {"data_dir", "intake.public_url"});
  const std::string name = unused_name(arguments, "source", config->sources);
  const providers::Preset& preset = preset_named(arguments.get("--provider"));
  Starter block = source_block(preset, name);
  const std::string secret = ask_for_secret(
      fmt::format("{}\nPaste the secret, or press Enter to make one: ", preset.secret_hint));
  if (!secret.empty()) block.files.front().content = secret + '\n';
  append_block(configuration_path(arguments), block);

  print_line(
      fmt::format("Give the sender this URL:\n  {}/webhooks/{}", config->intake.url(), name));
  if (config->intake.public_url.empty()) {
    print_line("It has no public name yet. See guides/https.md in the manual.");
  }
  if (secret.empty()) {
    print_line(fmt::format("The secret in {} is a new, random one. {}", block.files.front().name,
                           preset.secret_hint));
  }
  print_line(kApplyAdvice);
  return Exit::done;
}

Exit add_destination(const Arguments& arguments) {
  const auto config = load_configuration(arguments, {"data_dir"});
  const std::string name = unused_name(arguments, "destination", config->destinations);
  const DestinationStarter& starter = destination_starter(arguments.get("--kind"));
  const bool needs_url = !starter.prompt.empty();
  const std::string secret = needs_url ? ask_for_secret(std::string(starter.prompt)) : "";
  if (needs_url && secret.empty()) {
    throw UsageException("A {} destination needs its URL. Type it, or give it on standard input.",
                         starter.kind);
  }
  append_block(configuration_path(arguments),
               destination_block(starter, name, split(arguments.get("--from"), ','), secret));
  print_line(fmt::format(fmt::runtime(starter.next_step), fmt::arg("name", name)));
  print_line(kApplyAdvice);
  return Exit::done;
}

const Parameter kNewName{"NAME", "", "Its name", Parameter::Count::required};

const Registration add_source_registration({
    .name = "add source",
    .group = Group::start,
    .summary = "Add a source and its secret to the configuration",
    .example = "ukebako add source payments --provider stripe",
    .parameters = {kNewName,
                   {"--provider", "NAME", "Who will send, as `ukebako providers` lists them",
                    Parameter::Count::required}},
    .run = add_source,
});

const Registration add_destination_registration({
    .name = "add destination",
    .group = Group::start,
    .summary = "Add a destination to the configuration",
    .example = "ukebako add destination alerts --kind chat --from ukebako",
    .parameters = {kNewName,
                   {"--kind", "KIND", "command, http, chat, script, sheet, gas or nats",
                    Parameter::Count::required},
                   {"--from", "SOURCE", "Whose events it takes; separate several with commas",
                    Parameter::Count::required}},
    .run = add_destination,
});

}  // namespace
}  // namespace ukebako::cli
