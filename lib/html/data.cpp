#include "lib/html/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "lib/compare/gate.hpp"
#include "lib/html/call_tree.hpp"
#include "lib/progress/printable.hpp"
#include "lib/report/command.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/ranking.hpp"

namespace rlbench::html {
namespace {

using compare::Row;
using compare::Side;
using compare::Sides;
using nlohmann::json;
using progress::printable;

json statement_json(const report::Statement& statement) {
  static constexpr std::array tones{"plain", "good", "doubtful", "bad"};
  return {{"text", statement.text}, {"tone", tones.at(std::to_underlying(statement.tone))}};
}

json lines_json(const std::vector<std::string>& lines) {
  auto list = json::array();
  for (const auto& line : lines) {
    list.push_back(printable(line));
  }
  return list;
}

/// Adds a bar for each side that has a value.
template <typename Value>
void add_bars(json& bars, const char* title, const Sides<std::optional<Value>>& values,
              std::string (*text_of)(Value)) {
  if (values.base || values.head) {
    bars.push_back(
        {{"title", title},
         {"values", json::array({values.base, values.head})},
         {"texts", json::array({values.base.transform(text_of), values.head.transform(text_of)})}});
  }
}

json bars_json(const Row& row) {
  auto bars = json::array();
  add_bars(bars, "Calls per second", row.ops, report::rate_text);
  if (const auto& memory = row.memory) {
    const auto add = [&](const char* title, const Sides<std::int64_t>& bytes) {
      if (bytes.base != 0 || bytes.head != 0) {
        add_bars<std::int64_t>(bars, title, {.base = bytes.base, .head = bytes.head},
                               report::bytes_text);
      }
    };
    add("Peak memory", memory->peak_bytes);
    add("Memory growth per round", memory->growth_bytes);
    add_bars(bars, "Peak GPU memory", memory->peak_device_bytes, report::bytes_text);
  }
  return bars;
}

json cost_json(const std::string& name, const Sides<double>& seconds) {
  const auto time = [](double value) { return value == 0 ? "0" : report::time_text(value); };
  const double growth = seconds.head - seconds.base;
  return {{"name", printable(name)},
          {"base", seconds.base},
          {"head", seconds.head},
          {"texts", json::array({time(seconds.base), time(seconds.head),
                                 (growth > 0 ? "+" : "") + time(growth)})}};
}

json profile_json(const compare::Profile& profile, bool per_item) {
  auto functions = json::array();
  for (const auto& function : profile.functions) {
    functions.push_back(cost_json(function.name, function.seconds_per_call));
    functions.back()["object"] = printable(function.object);
  }
  auto frames = json::array();
  for (const auto& frame : call_tree(profile.stacks)) {
    frames.push_back(cost_json(frame.name, frame.seconds));
    frames.back()["depth"] = frame.depth;
  }
  return {
      {"source", fmt::format("Time per call, from {} samples of {} on base and {} on head{}.",
                             profile.samples.base, printable(profile.event), profile.samples.head,
                             per_item ? ", with base scaled to head's items" : "")},
      {"functions", std::move(functions)},
      {"frames", std::move(frames)}};
}

json row_json(const Row& row, const compare::Comparison& comparison) {
  auto pair_texts = json::array();
  for (const double change : row.pair_changes_pct) {
    pair_texts.push_back(report::change_text(change));
  }
  json figures;
  const auto texts = report::figures_of(row);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    figures[report::figure_titles.at(i)] = texts.at(i);
  }
  return {{"name", printable(row.fullname)},
          {"kind", name_of(row.verdict)},
          {"verdict", statement_json(report::verdict_of(row))},
          {"fails", fails_gate(row, comparison.fail_on)},
          {"change", row.change_pct},
          {"interval", row.interval_pct},
          {"threshold", row.threshold_pct},
          {"pairs", row.pair_changes_pct},
          {"pairTexts", std::move(pair_texts)},
          {"figures", std::move(figures)},
          {"bars", bars_json(row)},
          {"notes", lines_json(report::notes_on(row, comparison))},
          {"output", progress::printable_lines(row.output.value_or(""))},
          {"profile", row.profile ? profile_json(*row.profile, row.per_item) : json()}};
}

json run_json(const report::Run& run) {
  const auto& comparison = run.comparison;
  auto notes = report::notes_on(comparison);
  for (const auto& loosening : comparison.loosened) {
    notes.push_back(fmt::format("Head loosens {}.", report::loosening_text(loosening)));
  }
  for (const auto& fullname : comparison.also_removed) {
    notes.push_back(fmt::format("Head removes {}, which was not selected.", fullname));
  }
  return {{"name", printable(run.name)},
          {"outcome", statement_json(report::outcome_of(comparison))},
          {"counts", report::counts(comparison)},
          {"base", printable(report::side_text(comparison, Side::base))},
          {"head", printable(report::side_text(comparison, Side::head))},
          {"legend", printable(report::legend(comparison))},
          {"threshold", comparison.threshold_pct},
          {"notes", lines_json(notes)},
          {"command", report::command_for(comparison)}};
}

}  // namespace

report::Statement worst_outcome(std::span<const report::Run> runs) {
  report::Statement worst;
  for (const auto& run : runs) {
    if (auto outcome = report::outcome_of(run.comparison); outcome.tone > worst.tone) {
      worst = std::move(outcome);
    }
  }
  return worst;
}

std::string data_json(std::span<const report::Run> runs, std::string_view title) {
  json data{{"title", printable(title)},
            {"outcome", statement_json(worst_outcome(runs))},
            {"runs", json::array()},
            {"rows", json::array()}};
  for (const auto& run : runs) {
    data["runs"].push_back(run_json(run));
  }
  auto lines = report::worst_first(runs);
  std::ranges::stable_sort(lines, {}, report::group_of);
  for (const auto& line : lines) {
    auto row = row_json(*line.row, line.run->comparison);
    row["run"] = line.run - runs.data();
    data["rows"].push_back(std::move(row));
  }
  return data.dump(-1, ' ', true, json::error_handler_t::replace);
}

}  // namespace rlbench::html
