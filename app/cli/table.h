// Listings for a terminal. Columns line up with wide characters too, and control characters in a
// cell are shown as escapes, so that a sender's text cannot drive the terminal.
// For one thread at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ukebako::cli {

// The number of terminal cells that printable UTF-8 text fills.
std::size_t display_width(std::string_view text);

class Table {
 public:
  enum class Align { left, right };

  struct Column {
    std::string heading;        // if all are empty, there is no line of headings
    std::size_t max_width = 0;  // a longer cell ends in an ellipsis; 0: no limit
    Align align = Align::left;
  };

  explicit Table(std::vector<Column> columns);

  void add(std::vector<std::string> cells);

  // The lines added since the last call, after the headings on the first. Columns never get
  // narrower, so a listing that is printed piece by piece stays in line as far as it can.
  std::string take_text();

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace ukebako::cli
