#include "lib/report/markdown_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "lib/report/markdown_text.hpp"
#include "lib/report/messages.hpp"
#include "lib/report/quantities.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report {
namespace {

using model::Timing;

struct Field {
  std::string_view name;
  std::string (*cell)(const Line&);
  bool is_figure = true;
};

template <std::optional<double> Timing::* Member>
std::string seconds(const Line& line) {
  return (line.row->head_timing.*Member).transform(time_text).value_or("");
}

template <std::optional<double> Timing::* Member>
std::string number(const Line& line) {
  const auto& value = line.row->head_timing.*Member;
  return value ? fmt::format("{:.10g}", *value) : "";
}

std::string mean(const Line& line) {
  const auto& row = *line.row;
  // A result file, and so a comparison, may give only the ops.
  return row.ops.head && !row.head_timing.mean ? time_text(1 / *row.ops.head)
                                               : seconds<&Timing::mean>(line);
}

std::string verdict(const Line& line) {
  const auto styled = verdict_of(*line.row);
  return styled.severity == Severity::bad ? "**" + styled.text + "**" : styled.text;
}

std::string change(const Line& line) {
  const auto& row = *line.row;
  return row.change_pct.transform(change_text).value_or("") +
         (row.interval_pct ? ' ' + interval_text(*row.interval_pct) : "");
}

std::string pairs(const Line& line) {
  constexpr auto column = std::ranges::find(figure_titles, "pairs") - figure_titles.begin();
  return figures_of(*line.row)[column];
}

std::string memory(const Line& line) {
  const auto& row = *line.row;
  const auto rise = figures_of(row).back();
  return (row.memory ? bytes_text(row.memory->peak_bytes.head) : "") +
         (rise.empty() ? "" : " (" + rise + ")");
}

std::string throughput(const Line& line) {
  const auto unit = text::shortened(line.row->item_unit.value_or("items"), 60);
  return throughput_of(*line.row, prose(unit) == unit ? unit : code_cell(unit));
}

constexpr std::array fields{
    Field{.name = "name",
          .cell = [](const Line& line) { return code_cell(text::shortened(*line.name)); },
          .is_figure = false},
    Field{.name = "fullname",
          .cell =
              [](const Line& line) {
                return code_cell(text::shortened(line.row->fullname.substr(line.prefix_size)));
              },
          .is_figure = false},
    Field{.name = "device",
          .cell = [](const Line& line) { return code_cell(text::shortened(line.run->name, 60)); },
          .is_figure = false},
    Field{.name = "verdict", .cell = verdict, .is_figure = false},
    Field{.name = "min", .cell = seconds<&Timing::min>},
    Field{.name = "max", .cell = seconds<&Timing::max>},
    Field{.name = "mean", .cell = mean},
    Field{.name = "median", .cell = seconds<&Timing::median>},
    Field{.name = "stddev", .cell = seconds<&Timing::stddev>},
    Field{.name = "rounds", .cell = number<&Timing::rounds>},
    Field{.name = "iterations", .cell = number<&Timing::iterations>},
    Field{
        .name = "ops",
        .cell =
            [](const Line& line) { return line.row->ops.head.transform(rate_text).value_or(""); }},
    Field{
        .name = "base_ops",
        .cell =
            [](const Line& line) { return line.row->ops.base.transform(rate_text).value_or(""); }},
    Field{.name = "throughput", .cell = throughput},
    Field{.name = "change", .cell = change},
    Field{.name = "pairs", .cell = pairs},
    Field{.name = "threshold",
          .cell = [](const Line& line) { return fmt::format("{:g}%", line.row->threshold_pct); }},
    Field{.name = "memory", .cell = memory}};

std::vector<std::string> completed(std::vector<std::string> columns, std::span<const Line> lines,
                                   bool several_runs) {
  if (columns.empty()) {
    columns = {"max", "mean", "ops", "base_ops", "change", "memory"};
    if (std::ranges::any_of(lines, [](const Line& line) { return !throughput(line).empty(); })) {
      columns.emplace_back("throughput");
    }
  }
  const auto is_name = [](const std::string& column) { return column.ends_with("name"); };
  if (std::ranges::none_of(columns, is_name)) {
    columns.insert(columns.begin(), "fullname");
  }
  for (const std::string_view needed : {"verdict", "device"}) {
    if (!std::ranges::contains(columns, needed) && (several_runs || needed == "verdict")) {
      columns.emplace(std::ranges::find_if(columns, is_name) + 1, needed);
    }
  }
  return columns;
}

}  // namespace

std::vector<std::string> column_names() {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& field : fields) {
    names.emplace_back(field.name);
  }
  return names;
}

std::string markdown_table(std::span<const Line> lines, std::vector<std::string> columns,
                           bool several_runs) {
  columns = completed(std::move(columns), lines, several_runs);
  std::vector<const Field*> chosen;
  std::string text = "|";
  std::string rule = "|";
  for (auto title : columns) {
    const auto* field = std::ranges::find(fields, title, &Field::name);
    if (field == fields.end()) {
      continue;
    }
    chosen.push_back(field);
    std::ranges::replace(title, '_', ' ');
    const bool sole_name = title == "fullname" && !std::ranges::contains(columns, "name");
    text += fmt::format(" {} |", sole_name ? "name" : title);
    rule += field->is_figure ? " --: |" : " :-- |";
  }
  text += '\n' + rule + '\n';
  for (const auto& line : lines) {
    text += '|';
    for (const auto* field : chosen) {
      text += fmt::format(" {} |", field->cell(line));
    }
    text += '\n';
  }
  return text;
}

}  // namespace rlbench::report
