#include "lib/report/html/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/json/fields.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/report/changed_code.hpp"
#include "lib/report/command.hpp"
#include "lib/report/html/call_tree.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/ranking.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report::html {
namespace {

using model::Row;
using Json = json::Value;
using text::printable;

Json styled_json(const StyledText& styled) {
  static constexpr std::array severities{"plain", "good", "doubtful", "bad"};
  return {{"text", styled.text}, {"tone", severities.at(std::to_underlying(styled.severity))}};
}

Json lines_json(const std::vector<std::string>& lines) {
  auto list = Json::array();
  for (const auto& line : lines) {
    list.push_back(printable(line));
  }
  return list;
}

/// Adds a bar for each side that has a value.
template <typename Value>
void add_bars(Json& bars, const char* title, const Sides<std::optional<Value>>& values,
              std::string (*text_of)(Value)) {
  if (values.base || values.head) {
    bars.push_back(
        {{"title", title},
         {"values", Json::array({values.base, values.head})},
         {"texts", Json::array({values.base.transform(text_of), values.head.transform(text_of)})}});
  }
}

Json bars_json(const Row& row) {
  auto bars = Json::array();
  add_bars(bars, "Calls per second", row.ops, rate_text);
  if (const auto& memory = row.memory) {
    const auto add = [&](const char* title, const Sides<std::int64_t>& bytes) {
      if (bytes.base != 0 || bytes.head != 0) {
        add_bars<std::int64_t>(bars, title, {.base = bytes.base, .head = bytes.head}, bytes_text);
      }
    };
    add("Peak memory", memory->peak_bytes);
    add("Memory growth per round", memory->growth_bytes);
    add_bars(bars, "Peak GPU memory", memory->peak_device_bytes, bytes_text);
  }
  return bars;
}

Json cost_json(const std::string& name, const Sides<double>& seconds) {
  const auto time = [](double value) { return value == 0 ? "0" : time_text(value); };
  const double growth = seconds.head - seconds.base;
  return {{"name", printable(name)},
          {"base", seconds.base},
          {"head", seconds.head},
          {"texts", Json::array({time(seconds.base), time(seconds.head),
                                 (growth > 0 ? "+" : "") + time(growth)})}};
}

Json profile_json(const model::Profile& profile, bool per_item) {
  auto functions = Json::array();
  for (const auto& function : profile.functions) {
    functions.push_back(cost_json(function.name, function.seconds_per_call));
    functions.back()["object"] = printable(function.object);
  }
  auto frames = Json::array();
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

Json row_json(const Row& row, const model::Comparison& comparison) {
  auto pair_texts = Json::array();
  for (const double change : row.pair_changes_pct) {
    pair_texts.push_back(change_text(change));
  }
  auto notes = notes_on(row, comparison);
  if (const auto note = changes_note(row)) {
    notes.push_back(*note);
  }
  if (const auto throughput = throughput_of(row); !throughput.empty()) {
    notes.push_back("head runs at " + throughput);
  }
  Json figures;
  const auto texts = figures_of(row);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    figures[figure_titles.at(i)] = texts.at(i);
  }
  return {{"name", printable(row.fullname)},
          {"kind", name_of(row.verdict)},
          {"verdict", styled_json(verdict_of(row))},
          {"fails", fails_gate(row, comparison.fail_on)},
          {"change", row.change_pct},
          {"interval", row.interval_pct},
          {"threshold", row.threshold_pct},
          {"pairs", row.pair_changes_pct},
          {"pairTexts", std::move(pair_texts)},
          {"figures", std::move(figures)},
          {"bars", bars_json(row)},
          {"notes", lines_json(notes)},
          {"output", text::printable_lines(row.output.value_or(""))},
          {"profile", row.profile ? profile_json(*row.profile, row.per_item) : Json()}};
}

Json run_json(const model::Run& run) {
  const auto& comparison = run.comparison;
  auto notes = notes_on(comparison);
  if (const auto note = not_run_note(comparison)) {
    notes.push_back(*note);
  }
  for (const auto& loosening : comparison.loosened) {
    notes.push_back(fmt::format("Head loosens {}.", loosening_text(loosening)));
  }
  for (const auto& fullname : comparison.also_removed) {
    notes.push_back(fmt::format("Head removes {}, which was not selected.", fullname));
  }
  return {{"name", printable(run.name)},
          {"outcome", styled_json(outcome_of(comparison))},
          {"counts", counts(comparison)},
          {"base", printable(side_text(comparison, Side::base))},
          {"head", printable(side_text(comparison, Side::head))},
          {"legend", printable(legend(comparison))},
          {"threshold", comparison.threshold_pct},
          {"notes", lines_json(notes)},
          {"command", command_for(comparison)}};
}

}  // namespace

StyledText worst_outcome(std::span<const model::Run> runs) {
  StyledText worst;
  for (const auto& run : runs) {
    if (auto outcome = outcome_of(run.comparison); outcome.severity > worst.severity) {
      worst = std::move(outcome);
    }
  }
  return worst;
}

std::string data_json(std::span<const model::Run> runs, std::string_view title) {
  Json data{{"title", printable(title)},
            {"outcome", styled_json(worst_outcome(runs))},
            {"runs", Json::array()},
            {"rows", Json::array()}};
  for (const auto& run : runs) {
    data["runs"].push_back(run_json(run));
  }
  auto lines = worst_first(runs);
  data["prefix"] = printable(shared_prefix(lines));
  std::ranges::stable_sort(lines, {}, group_of);
  for (const auto& line : lines) {
    auto row = row_json(*line.row, line.run->comparison);
    row["run"] = line.run - runs.data();
    data["rows"].push_back(std::move(row));
  }
  return json::dump(data);
}

}  // namespace rlbench::report::html
