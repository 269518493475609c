// Parses the command line and runs one command.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "base/utf8.h"
#include "base/version.h"
#include "cli/command.h"

namespace ukebako::cli {
namespace {

const char* heading_of(Group group) {
  constexpr std::array kHeadings = {"Start", "Test a source", "Read", "Act", "Operate"};
  return kHeadings.at(static_cast<std::size_t>(group));
}

CLI::Option* add_parameter(CLI::App& parser, const Parameter& parameter) {
  if (parameter.name.starts_with('-') && parameter.value.empty()) {
    return parser.add_flag(parameter.name)->description(parameter.help);
  }
  CLI::Option* option = parser.add_option(parameter.name, CLI::callback_t(), parameter.help);
  option->type_name(parameter.value)->required(parameter.count == Parameter::Count::required);
  if (parameter.count == Parameter::Count::any) {
    option->take_all();
    if (option->get_positional()) option->expected(0, -1)->allow_extra_args();
  }
  return option;
}

// The parser of a command, under that of its first word if its name has two.
CLI::App& add_parser(CLI::App& root, const Command& command) {
  const auto [first, second] = split_once(command.name, ' ');
  const auto siblings = root.get_subcommands(
      [name = std::string(first)](CLI::App* parser) { return parser->get_name() == name; });
  CLI::App* top = siblings.empty() ? root.add_subcommand(std::string(first)) : siblings.front();
  top->group(heading_of(command.group));
  if (second.empty()) return *top->description(command.summary)->footer("");

  const std::string listed = top->get_description();
  top->description((listed.empty() ? "" : listed + " | ") + std::string(second));
  top->footer("Example:\n  " + std::string(split_once(command.example, '\n').first));
  return *top->add_subcommand(std::string(second), command.summary)->group("Commands");
}

void add_command(CLI::App& root, const Command& command, Exit& status) {
  CLI::App& parser = add_parser(root, command);
  parser.footer("Example:\n  " + replace_all(command.example, "\n", "\n  "));

  std::vector<Parameter> parameters = command.parameters;
  parameters.push_back({"--config", "FILE",
                        "The configuration; by default $UKEBAKO_CONFIG, then ./ukebako.toml, then "
                        "/etc/ukebako/ukebako.toml"});
  std::map<std::string, const CLI::Option*> options;
  for (const Parameter& parameter : parameters) {
    options[parameter.name] = add_parameter(parser, parameter);
  }
  parser.callback([&root, &command, &status, options] {
    Arguments::Values values;
    for (const auto& [name, option] : options) values[name] = option->results();
    if (values["--config"].empty()) values["--config"] = root.get_option("--config")->results();
    status = command.run(Arguments(std::move(values)));
  });
}

// The deepest parser that the command line reached.
const CLI::App& reached_parser(const CLI::App& root) {
  const CLI::App* parser = &root;
  while (!parser->get_subcommands().empty()) parser = parser->get_subcommands().front();
  return *parser;
}

std::string explain_misuse(const CLI::App& root, const CLI::ParseError& error) {
  const CLI::App& parser = reached_parser(root);
  std::string path;
  for (const CLI::App* step = &parser; step != nullptr; step = step->get_parent()) {
    path.insert(0, step->get_name() + ' ');
  }

  std::string message = printable(error.what()) + '.';
  if (const auto strays = parser.remaining(); !strays.empty()) {
    std::vector<std::string> names;
    for (const CLI::App* child : parser.get_subcommands({})) names.push_back(child->get_name());
    for (const CLI::Option* option : parser.get_options()) names.push_back(option->get_name());
    message = in_quotes(strays.front()) + " is not expected here." +
              did_you_mean(strays.front(), {names.begin(), names.end()});
  }
  return message + "\nSee `" + path + "--help`.";
}

Exit run_command_line(int argc, char** argv) {
  CLI::App root("ukebako: a webhook inbox. It verifies, stores and delivers events.", "ukebako");
  root.set_version_flag("--version", "ukebako " + std::string(version()));
  root.require_subcommand(0, 1);
  add_parameter(root, {"--config", "FILE", "The configuration"});

  std::vector<Command> sorted = commands();
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Command& a, const Command& b) { return a.group < b.group; });
  Exit status = Exit::misused;
  for (const Command& command : sorted) add_command(root, command, status);
  root.footer("Example:\n  ukebako init && ukebako serve");

  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    root.exit(help_or_version);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    throw Failure(explain_misuse(root, error), Exit::misused);
  }
  if (!reached_parser(root).get_subcommands({}).empty()) std::cerr << root.help();
  return status;
}

}  // namespace
}  // namespace ukebako::cli

int main(int argc, char** argv) {
  using ukebako::cli::Exit;
  try {
    return static_cast<int>(ukebako::cli::run_command_line(argc, argv));
  } catch (const ukebako::cli::Failure& failure) {
    std::cerr << "ukebako: " << failure.what() << '\n';
    return static_cast<int>(failure.exit);
  } catch (const std::exception& fault) {
    std::cerr << "ukebako: " << fault.what() << '\n';
    return static_cast<int>(Exit::failed);
  }
}
