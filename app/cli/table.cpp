#include "cli/table.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "base/utf8.h"

namespace ukebako::cli {
namespace {

std::string fit_table_cell(std::string_view cell, std::size_t max_width) {
  std::string text = printable(cell);
  if (max_width == 0 || display_width(text) <= max_width) return text;
  std::string_view head = utf8_head(text, 4 * max_width);
  while (display_width(head) >= max_width) head = utf8_head(head, head.size() - 1);
  return std::string(head) + "…";
}

}  // namespace

std::size_t display_width(std::string_view text) {
  // The user's own locale may be plain C, in which the C library knows no wide characters.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::size_t width = 0;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t character = L'?';
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe with a state of its own
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const int cells = wcwidth(character);
    width += cells < 0 ? 1 : static_cast<std::size_t>(cells);
    text.remove_prefix(length == 0 || length > text.size() ? 1 : length);
  }
  uselocale(previous);
  return width;
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) headings.push_back(column.heading);
  if (headings != std::vector<std::string>(columns_.size())) add(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = fit_table_cell(cells[i], columns_[i].max_width);
    widths_[i] = std::max(widths_[i], display_width(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::take_text() {
  std::string text;
  for (const std::vector<std::string>& cells : rows_) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths_[i] - display_width(cells[i]), ' ');
      line += columns_[i].align == Align::right ? padding + cells[i] : cells[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  rows_.clear();
  return text;
}

}  // namespace ukebako::cli
