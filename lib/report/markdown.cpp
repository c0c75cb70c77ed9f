#include "lib/report/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>
#include <utility>

#include "lib/compare/gate.hpp"
#include "lib/report/markdown_text.hpp"
#include "lib/report/wording.hpp"

namespace rlbench::report {
namespace {

using compare::Comparison;
using compare::Row;
using compare::Side;
using Rows = std::vector<const Row*>;

Rows worst_first(const Comparison& comparison) {
  Rows rows;
  for (const auto& row : comparison.rows) {
    rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, {}, [&](const Row* row) {
    const auto tone = verdict_of(*row).tone;
    const double change = row->change_pct.value_or(0);
    return std::tuple(!fails_gate(*row, comparison.fail_on), !row->failed.head, tone != Tone::bad,
                      tone != Tone::doubtful, row->verdict != compare::Verdict::removed,
                      tone == Tone::plain, std::isnan(change) ? 0 : change);
  });
  return rows;
}

std::string table(const Rows& rows) {
  std::array<bool, figure_titles.size()> used{};
  for (const auto* row : rows) {
    for (const auto& [is_used, figure] : std::views::zip(used, figures_of(*row))) {
      is_used = is_used || !figure.empty();
    }
  }
  const auto line = [&](std::string_view name, std::string_view verdict, const auto& figures) {
    auto text = fmt::format("| {} | {} |", name, verdict);
    for (const auto& [is_used, figure] : std::views::zip(used, figures)) {
      text += is_used ? fmt::format(" {} |", figure) : "";
    }
    return text + '\n';
  };
  auto text =
      line("benchmark", "verdict", figure_titles) + line(":--", ":--", std::views::repeat("--:"));
  for (const auto* row : rows) {
    const auto verdict = verdict_of(*row);
    text += line(code_cell(row->fullname),
                 verdict.tone == Tone::bad ? "**" + verdict.text + "**" : verdict.text,
                 figures_of(*row));
  }
  return text;
}

}  // namespace

std::string markdown(const Comparison& comparison) {
  const auto rows = worst_first(comparison);
  auto text = fmt::format("### {}\n\nBase {}, head {}. {}\n", headline(comparison).text,
                          code_span(side_text(comparison, Side::base)),
                          code_span(side_text(comparison, Side::head)), prose(legend(comparison)));
  for (const auto& note : notes_on(comparison)) {
    text += fmt::format("\n> {}\n", prose(note));
  }
  if (!rows.empty()) {
    text += '\n' + table(rows);
  }
  std::string notes;
  std::string outputs;
  for (const auto* row : rows) {
    for (const auto& note : notes_on(*row, comparison)) {
      notes += fmt::format("- {}: {}\n", code_span(row->fullname), prose(note));
    }
    if (row->output && !row->output->empty()) {
      outputs += fmt::format("\nThe end of the output of {}:\n\n{}", code_span(row->fullname),
                             code_block(*row->output));
    }
  }
  return text + (notes.empty() ? "" : '\n' + notes) + outputs;
}

}  // namespace rlbench::report
