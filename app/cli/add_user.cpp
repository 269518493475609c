// `add user`: a teammate, without writing TOML.
#include <fmt/core.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/encoding.h"
#include "base/json_view.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/config_files.h"
#include "cli/configuration.h"
#include "config/setting.h"

namespace ukebako::cli {
namespace {

config::Role role_argument(const Arguments& arguments) {
  const std::string& name = arguments.get("--role");
  const auto role = from_name<config::Role>(to_lower(name));
  if (!role) throw UsageException("--role is admin, viewer or sheets, not {}.", in_quotes(name));
  if (role == config::Role::sheets && !arguments.has("--books")) {
    throw UsageException("The role sheets needs --books, with the books that this user may edit.");
  }
  if (role != config::Role::sheets && arguments.has("--books")) {
    throw UsageException("--books goes with --role sheets. Other roles see every book.");
  }
  return *role;
}

Starter user_block(const std::string& name, config::Role role, const Arguments& arguments) {
  Starter block{fmt::format(R"([admin.users.{0}]
token = {{ file = "{0}.token" }}  # to end this user's access, remove this table and reload
role = "{1}"  # admin, viewer or sheets
)",
                            name, name_of(role)),
                {{name + ".token", to_base64url(random_bytes(32)) + '\n'}}};
  if (const auto books = arguments.find("--books")) {
    const auto in_toml = [](std::string_view book) { return json_string(trim(book)); };
    block.configuration +=
        fmt::format("books = [{}]  # may read and edit these, and nothing else\n",
                    join(split(*books, ','), ", ", in_toml));
  }
  return block;
}

// No error, since an import can make a book. But a mistyped name would only give an empty page.
void warn_of_unused_books(const std::string& config_path, const std::string& name) {
  const auto file = config::read_config_file(config_path);
  const auto config = file ? config::read_draft(*file, config::Secrets::none()).config : nullptr;
  if (!config || !config->admin.users.contains(name)) return;
  for (const std::string& book : config->admin.users.at(name).books) {
    const auto uses_book = [&](const auto& entry) { return entry.second.uses_book(book); };
    if (std::ranges::any_of(config->destinations, uses_book)) continue;
    print_line(fmt::format(
        "No destination uses the book {}. Check its spelling and letter case in `books`.",
        in_quotes(book)));
  }
}

Exit add_user(const Arguments& arguments) {
  const auto config = load_configuration(arguments, {"data_dir", "admin.public_url"});
  const std::string name = must(config::parse_name(arguments.get("NAME")), Exit::misused);
  if (config->admin.users.contains(name)) {
    throw UsageException("There is a user named {} already. Choose another name.", name);
  }
  append_block(configuration_path(arguments),
               user_block(name, role_argument(arguments), arguments));
  warn_of_unused_books(configuration_path(arguments), name);
  print_line(fmt::format(R"(To apply it: ukebako reload
Then make a link, and send it to {0}. It signs one browser in, within 15 minutes:
  ukebako login --user {0}
Or give them the token in {0}.token, for the sign-in form at {1}/ and for the API.)",
                         name, config->admin.url()));
  if (config->admin.public_url.empty()) {
    print_line("The web UI has no public name yet. See guides/web-ui.md in the manual.");
  }
  return Exit::done;
}

const Registration add_user_registration({
    .name = "add user",
    .group = Group::start,
    .summary = "Add a user and their token to the configuration",
    .example = "ukebako add user oncall --role admin\n"
               "ukebako add user support --role sheets --books enquiries",
    .parameters = {{"NAME", "", "Their name, as the audit log will show it",
                    Parameter::Count::required},
                   {"--role", "ROLE", "admin, viewer or sheets", Parameter::Count::required},
                   {"--books", "NAMES",
                    "For the role sheets: the books that they may edit, separated by commas"}},
    .run = add_user,
});

}  // namespace
}  // namespace ukebako::cli
