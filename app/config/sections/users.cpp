// Who may use the admin port: `token`, `viewer_token` and [admin.users].
#include <algorithm>
#include <array>
#include <filesystem>

#include "base/message.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/secrets.h"
#include "config/sections/sections.h"

namespace ukebako::config {
namespace {

constexpr std::size_t kShortestSafeToken = 16;

std::vector<std::string> read_tokens(const Setting& setting, bool is_needed) {
  std::vector<std::string> tokens = read_secrets(setting, is_needed, [](std::string_view token) {
    const bool is_plain = std::ranges::all_of(
        token, [](unsigned char letter) { return letter >= ' ' && letter <= '~'; });
    if (is_plain && trim(token) == token) return Result<>(Done{});
    return Result<>(Error{
        Message("port.bad_token", "A token is one line of ASCII, with no white space around it.")});
  });
  if (std::ranges::any_of(
          tokens, [](const std::string& token) { return token.size() < kShortestSafeToken; })) {
    setting.warn(
        Message("port.short_token",
                "This token is short enough to guess. `ukebako secret` prints a better one."));
  }
  return tokens;
}

std::vector<std::string> read_admin_tokens(const Setting& setting, const std::string& data_dir) {
  const Secrets::Scope scope = setting.context().secrets.scope;
  const bool is_needed = scope == Secrets::Scope::admin || scope == Secrets::Scope::all;
  const std::string generated = admin_token_path(data_dir);
  std::error_code error;
  if (is_needed && !setting && (std::filesystem::exists(generated, error) || error)) {
    if (auto token = setting.accept(read_secret_file(generated))) return {*token};
  }
  return read_tokens(setting, is_needed);
}

// The token alone tells who is asking, so no two may share one.
void admit_user(User user, const Setting& token, Admin& admin) {
  for (const auto& [name, other] : admin.users) {
    if (std::ranges::find_first_of(user.tokens, other.tokens) == user.tokens.end()) continue;
    token.add_error(Message("user.same_token",
                            "This is the same token as that of the user {name}. Give each their "
                            "own; `ukebako secret` prints one.",
                            name));
  }
  admin.users.emplace(std::string(user.name), std::move(user));
}

void read_role(Table& table, User& user) {
  const std::optional<Role> role = table["role"].required(R"("viewer")").choice<Role>();
  const Setting books = table["books"];
  if (role == Role::sheets) {
    const auto names = books.required(R"(["enquiries"])").list(read_sheet_name);
    user.books.insert(names.begin(), names.end());
  } else if (role && books) {
    books.add_error(Message("user.books_unused",
                            "Only the role \"sheets\" is limited to books. This user would see "
                            "everything. Change the role, or remove this key."));
  }
  user.role = role.value_or(user.role);
}

void read_user(const Setting& setting, Admin& admin) {
  Table table(setting);
  User user{.name = setting.key()};
  setting.accept(parse_name(user.name));
  const auto is_its_name = [&](std::string_view name) {
    return equals_ignoring_case(name, user.name);
  };
  if (std::ranges::any_of(std::array{kAdminUser, kViewerUser, kBySender, kBySystem}, is_its_name)) {
    setting.add_error(Message("user.reserved",
                              "{name} cannot name a user: admin and viewer belong to `token` and "
                              "`viewer_token`, and sender and system stand for what no user did.",
                              in_quotes(user.name)));
  } else if (std::ranges::any_of(keys_of(admin.users), is_its_name)) {
    // The audit log's filter would take them for one person.
    setting.add_error(Message("user.same_name",
                              "{name} differs from another user's name only in letter case. "
                              "Choose another name.",
                              in_quotes(user.name)));
  }
  const Setting token = table["token"].required(R"({ file = "NAME.token" })");
  user.tokens = read_tokens(token, setting.context().is_full());
  read_role(table, user);
  table.refuse_unknown_keys(kTopKeys);
  admit_user(std::move(user), token, admin);
}

}  // namespace

void read_users(Table& admin, Config& config) {
  config.admin.users.at(kAdminUser).tokens = read_admin_tokens(admin["token"], config.data_dir);
  if (const Setting token = admin["viewer_token"]) {
    admit_user({kViewerUser, Role::viewer, read_tokens(token, token.context().is_full())}, token,
               config.admin);
  }
  for (const Setting& user : admin["users"].members()) read_user(user, config.admin);
}

}  // namespace ukebako::config
