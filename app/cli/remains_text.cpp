#include "cli/remains_text.h"

#include <fmt/core.h>

#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

namespace ukebako::cli {
namespace {

// Such as "2 rows: 5, 9".
std::string counted_numbers(const Json& found, std::string_view noun) {
  const Json& numbers = found.at("numbers");
  return fmt::format("{}: {}{}", counted(found.at("count"), noun),
                     join(numbers, ", ", [](const Json& number) { return to_text(number); }),
                     found.at("count") > numbers.size() ? ", ..." : "");
}

std::string book_and_sheet(const Json& rows) {
  return rows.at("book").get<std::string>() + '/' + rows.at("sheet").get<std::string>();
}

std::vector<std::string> holders_of_words(const Json& remains) {
  std::vector<std::string> lines;
  if (const Json& events = remains.at("events"); events.at("count") > 0) {
    lines.push_back(counted_numbers(events, "other event"));
  }
  for (const Json& rows : remains.at("rows")) {
    lines.push_back(
        fmt::format("In the sheet {}, {}", book_and_sheet(rows), counted_numbers(rows, "row")));
  }
  for (const Json& sheet : remains.at("sheet_names")) {
    lines.push_back("The name of the sheet " + book_and_sheet(sheet));
  }
  for (const Json& values : remains.at("script_values")) {
    lines.push_back(fmt::format("{} of the destination {}",
                                counted(values.at("count"), "script value"),
                                values.at("destination").get<std::string>()));
  }
  for (const Json& entity : remains.at("entities")) {
    lines.push_back(fmt::format("The entity {}, which a destination's order remembers",
                                in_quotes(entity.get<std::string>())));
  }
  return lines;
}

std::vector<std::string> unerased_copies(const Json& remains) {
  std::vector<std::string> lines;
  for (const Json& rows : remains.at("replaced_sheets")) {
    lines.push_back(fmt::format("The replaced version of the sheet {}, in {}", book_and_sheet(rows),
                                counted_numbers(rows, "row")));
  }
  for (const Json& path : remains.at("backups")) {
    lines.push_back("The backup " + path.get<std::string>());
  }
  if (remains.at("uploads_backups") == true) {
    lines.emplace_back("The backups that backup.upload has sent away");
  }
  for (const Json& path : remains.at("copies")) {
    lines.push_back("The copy of the database " + path.get<std::string>());
  }
  lines.emplace_back("Any backups, exports and downloads that people have made");
  lines.emplace_back("Whatever destinations have received, and what the senders keep");
  return lines;
}

std::string list_under(std::string_view heading, const std::vector<std::string>& lines) {
  std::string text = fmt::format("{}\n", heading);
  for (const std::string& line : lines) text += fmt::format("  - {}\n", printable(line));
  return text;
}

}  // namespace

// By sheet, since a script that builds a sheet anew has added other people's rows too.
std::string added_rows_text(const Json& selection) {
  std::vector<std::string> lines;
  for (const Json& rows : selection.at("rows_by_sheet")) {
    lines.push_back(
        fmt::format("In the sheet {}, {}", book_and_sheet(rows), counted(rows.at("count"), "row")));
  }
  return list_under(fmt::format("They added {} to sheets. Those go too, except for headings:",
                                counted(selection.at("rows"), "row")),
                    lines);
}

std::string remains_text(const Json& remains) {
  std::string text = "No other event, row or script value holds the query's words.\n";
  if (const std::vector<std::string> lines = holders_of_words(remains); !lines.empty()) {
    text = list_under("Not erased, though they hold the query's words:", lines);
  } else if (remains.at("has_words") == false) {
    text = "The query has no words, so other events, rows and script values were not searched.\n";
  }
  return text + list_under("Not erased, and may hold copies:", unerased_copies(remains));
}

}  // namespace ukebako::cli
