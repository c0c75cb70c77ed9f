#include "lib/report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/text/columns.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report {
namespace {

using Cells = std::vector<StyledText>;

constexpr std::size_t gap = 2;
/// Columns are given up until names of this length fit beside the rest.
constexpr std::size_t wanted_name_width = 28;
/// Beyond this, the eye loses the row on its way from a short name to the figures.
constexpr std::size_t max_name_width = 80;
/// A longer last cell runs over, rather than cost every row a column.
constexpr std::size_t max_last_width = 12;

std::size_t width_of(const StyledText& cell) { return text::columns(text::printable(cell.text)); }

/// 0 for a column that is left out.
std::vector<std::size_t> widths_of(const std::vector<Column>& columns,
                                   const std::vector<Cells>& rows, const Style& style) {
  std::vector<std::size_t> widths(columns.size());
  std::size_t rest = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const auto& row : rows) {
      widths[i] = std::max(widths[i], width_of(row[i]));
    }
    if (i + 1 == columns.size() && !columns[i].align_right) {
      widths[i] = std::min(widths[i], max_last_width);
    }
    if (i == 0 || widths[i] > 0) {
      widths[i] = std::max(widths[i], columns[i].title.size());
      rest += i == 0 ? 0 : gap + widths[i];
    }
  }
  widths[0] = std::min(widths[0], max_name_width);
  if (!style.width) {
    return widths;
  }
  const auto room = static_cast<std::size_t>(std::max(*style.width, 0));
  const auto wanted = std::min(widths[0], wanted_name_width);
  for (int rank = std::ranges::max(columns, {}, &Column::expendable).expendable;
       rank > 0 && wanted + rest > room; --rank) {
    for (std::size_t i = 1; i < columns.size(); ++i) {
      if (columns[i].expendable == rank && widths[i] > 0) {
        rest -= gap + std::exchange(widths[i], 0);
      }
    }
  }
  widths[0] = std::clamp(room - std::min(room, rest), columns[0].title.size(), widths[0]);
  return widths;
}

std::string line_of(const Cells& cells, const std::vector<Column>& columns,
                    const std::vector<std::size_t>& widths, const Style& style) {
  auto line = colourize(cells[0], style);
  const auto name_width = width_of(cells[0]);
  line += name_width > widths[0] ? '\n' + std::string(widths[0], ' ')
                                 : std::string(widths[0] - name_width, ' ');
  for (std::size_t i = 1; i < cells.size(); ++i) {
    if (widths[i] > 0) {
      const auto padding = widths[i] - std::min(widths[i], width_of(cells[i]));
      line.append(gap + (columns[i].align_right ? padding : 0), ' ');
      line += colourize(cells[i], style);
      line.append(columns[i].align_right ? 0 : padding, ' ');
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

}  // namespace

std::string colourize(const StyledText& styled, const Style& style) {
  static constexpr std::array colours{"", "32", "33", "1;31"};
  auto text = text::printable(styled.text);
  if (!style.colour || styled.severity == Severity::plain || text.empty()) {
    return text;
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", colours.at(std::to_underlying(styled.severity)), text);
}

std::string table(const std::vector<Column>& columns, const std::vector<Cells>& rows,
                  const Style& style) {
  const auto widths = widths_of(columns, rows, style);
  Cells titles;
  Cells rules;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    titles.push_back({.text = columns[i].title});
    rules.push_back({.text = std::string(widths[i], '-')});
  }
  auto text = line_of(titles, columns, widths, style) + line_of(rules, columns, widths, style);
  for (const auto& row : rows) {
    text += line_of(row, columns, widths, style);
  }
  return text;
}

}  // namespace rlbench::report
