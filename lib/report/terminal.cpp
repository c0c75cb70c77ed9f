#include "lib/report/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>

#include "lib/model/pass_fail.hpp"
#include "lib/report/changed_code.hpp"
#include "lib/report/messages.hpp"
#include "lib/report/profile_list.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/ranking.hpp"
#include "lib/report/table.hpp"
#include "lib/stats/summary.hpp"
#include "lib/text/columns.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report {
namespace {

using model::Comparison;

/// Enough for a short stack trace. comparison.json has all that was kept.
constexpr std::size_t output_lines = 20;

/// Escaped whole, since two harmless pieces can join into a workflow command.
std::string line(std::string_view text) { return text::printable(text) + '\n'; }

/// The rows that the table shows: all in their order, or of many, those worth a look, worst first.
struct Shown {
  std::vector<const model::Row*> rows;
  /// These have only their notes shown.
  std::vector<const model::Row*> skipped;
  std::string prefix;
  bool shortened = false;

  [[nodiscard]] std::string name_of(const model::Row& row) const {
    return row.fullname.substr(prefix.size());
  }
};

Shown choose_rows(const model::Run& run) {
  const auto& comparison = run.comparison;
  if (comparison.rows.size() <= many_rows) {
    return {.rows = {std::from_range, comparison.rows | std::views::transform(
                                                            [](const auto& row) { return &row; })}};
  }
  const auto lines = worst_first({&run, 1});
  Shown shown{.prefix = shared_prefix(lines), .shortened = true};
  for (const auto& each : lines) {
    if (skipped_by_both(*each.row) && group_of(each) == Group::folded) {
      shown.skipped.push_back(each.row);
    } else if (each.row->verdict != model::Verdict::ok || group_of(each) != Group::folded) {
      shown.rows.push_back(each.row);
    }
  }
  return shown;
}

std::string verdict_table(const Shown& shown, const Style& style) {
  // base, head, change, interval, pairs, memory
  constexpr std::array<int, figure_titles.size()> expendable{2, 2, 0, 1, 4, 3};
  std::vector<Column> columns{{.title = "benchmark"}};
  for (const auto [title, rank] : std::views::zip(figure_titles, expendable)) {
    columns.push_back({.title = std::string(title), .expendable = rank});
  }
  const bool counts_items =
      std::ranges::any_of(shown.rows, [](const auto* row) { return !throughput_of(*row).empty(); });
  if (counts_items) {
    columns.push_back({.title = "throughput", .expendable = 2});
  }
  columns.push_back({.title = "verdict", .align_right = false});

  std::vector<std::vector<StyledText>> rows;
  for (const auto* row : shown.rows) {
    auto& cells = rows.emplace_back();
    cells.push_back({.text = shown.name_of(*row)});
    for (const auto& figure : figures_of(*row)) {
      cells.push_back({.text = figure});
    }
    if (counts_items) {
      cells.push_back({.text = throughput_of(*row)});
    }
    cells.push_back(verdict_of(*row));
  }
  return (shown.prefix.empty() ? "" : line("Every name starts with " + shown.prefix)) +
         table(columns, rows, style);
}

std::string verdicts(const Comparison& comparison, const Shown& shown, const Style& style) {
  const auto unreached = static_cast<std::size_t>(
      shown.shortened ? std::ranges::count(comparison.rows, false, &model::Row::reached) : 0);
  const auto ok = comparison.rows.size() - shown.rows.size() - shown.skipped.size() - unreached;
  std::vector<std::string> folded;
  if (ok > 0) {
    folded.push_back(fmt::format("{} {}ok", ok, shown.rows.empty() ? "" : "more "));
  }
  if (unreached > 0) {
    folded.push_back(fmt::format("{} not reached", unreached));
  }
  if (!shown.skipped.empty()) {
    folded.push_back(fmt::format("{} skipped", shown.skipped.size()));
  }
  return (shown.rows.empty() ? "" : verdict_table(shown, style)) +
         (folded.empty() ? ""
                         : line(fmt::format("{}; report.html lists every benchmark.",
                                            fmt::join(folded, ", "))));
}

/// In a shortened report, rows that have the same notes share them.
std::string row_notes(const Comparison& comparison, const Shown& shown) {
  struct Noted {
    std::string name;
    std::string text;
    std::size_t others = 0;
  };
  std::vector<Noted> entries;
  std::map<std::string, std::size_t> places;
  for (const auto* row : std::array{shown.rows, shown.skipped} | std::views::join) {
    std::string text;
    for (const auto& note : notes_on(*row, comparison)) {
      text += line("  " + note);
    }
    if (const auto note = changes_note(*row)) {
      text += line("  " + *note);
    }
    const auto output = text::printable_lines(row->output.value_or(""));
    for (const auto& printed : std::span(output).last(std::min(output.size(), output_lines))) {
      text += line("  | " + printed);
    }
    if (text.empty()) {
      continue;
    }
    if (const auto [place, is_new] = places.try_emplace(text, entries.size());
        is_new || !shown.shortened) {
      entries.push_back({.name = shown.name_of(*row), .text = text});
    } else {
      ++entries[place->second].others;
    }
  }
  std::string text;
  for (const auto& entry : entries) {
    text +=
        line(entry.name + (entry.others == 0 ? "" : fmt::format(" and {} more", entry.others))) +
        entry.text;
  }
  return text;
}

std::string profiles(const Comparison& comparison, const Style& style) {
  std::string text;
  for (const auto& row : comparison.rows) {
    const auto list = terminal_profile(row, style);
    text += text.empty() || list.empty() ? list : '\n' + list;
  }
  return text;
}

}  // namespace

Style style_for(int descriptor) {
  const auto width = text::terminal_width(descriptor);
  const char* no_colour = ::secure_getenv("NO_COLOR");
  return {.colour = width && (no_colour == nullptr || *no_colour == '\0'), .width = width};
}

std::string terminal(const Comparison& comparison, const Style& style) {
  std::string general_notes;
  for (const auto& note : notes_on(comparison)) {
    general_notes += line(note);
  }
  if (const auto note = not_run_note(comparison)) {
    general_notes += line(*note);
  }
  for (const auto& loosening : comparison.loosened) {
    general_notes += line(fmt::format("Head loosens {}.", loosening_text(loosening)));
  }
  const auto heading = line("base: " + side_text(comparison, Side::base)) +
                       line("head: " + side_text(comparison, Side::head)) +
                       line(legend(comparison));
  const model::Run run{.comparison = comparison};
  const auto shown = choose_rows(run);
  std::string text;
  for (const auto& part :
       {heading, verdicts(comparison, shown, style), row_notes(comparison, shown),
        profiles(comparison, style), general_notes}) {
    text += part.empty() ? part : part + '\n';
  }
  return text + colourize(headline(comparison), style) + '\n';
}

std::string terminal(std::span<const model::Run> runs, const std::string& title,
                     const Style& style) {
  auto text = title.empty() ? "" : line(title) + '\n';
  for (const auto& run : runs) {
    text += &run == runs.data() ? "" : "\n";
    text += (runs.size() == 1 ? "" : line("run:  " + run.name)) + terminal(run.comparison, style);
  }
  return text;
}

std::string terminal(std::span<const model::Measured> benchmarks, const Style& style) {
  std::vector<std::vector<StyledText>> rows;
  for (const auto& benchmark : benchmarks) {
    const auto stats = stats::summarise(benchmark.data);
    rows.push_back(
        {{.text = benchmark.fullname},
         {.text = time_text(stats.mean)},
         {.text = stats.rounds > 1 ? fmt::format("{:.1f}%", 100 * stats.stddev / stats.mean) : ""},
         {.text = time_text(stats.median)},
         {.text = rate_text(stats.ops)},
         {.text = benchmark.items
                      ? throughput_text(*benchmark.items * stats.ops, benchmark.item_unit)
                      : ""},
         {.text = std::to_string(stats.rounds)},
         {.text = benchmark.peak_rss_bytes > 0 ? bytes_text(benchmark.peak_rss_bytes) : ""}});
  }
  return table({{.title = "benchmark"},
                {.title = "mean"},
                {.title = "sd", .expendable = 1},
                {.title = "median", .expendable = 6},
                {.title = "calls", .expendable = 4},
                {.title = "throughput", .expendable = 2},
                {.title = "rounds", .expendable = 5},
                {.title = "memory", .expendable = 3}},
               rows, style);
}

}  // namespace rlbench::report
