#include "lib/report/markdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "lib/model/pass_fail.hpp"
#include "lib/report/changed_code.hpp"
#include "lib/report/command.hpp"
#include "lib/report/markdown_table.hpp"
#include "lib/report/markdown_text.hpp"
#include "lib/report/messages.hpp"
#include "lib/report/profile_list.hpp"
#include "lib/report/ranking.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report {
namespace {

using model::Comparison;
using model::Verdict;
using Texts = std::vector<std::string>;

/// Of each kind of thing, the first line names this many, and a report that is too long keeps as
/// many warnings, outputs and profiles, and functions in each.
constexpr std::size_t a_few = 3;
constexpr std::size_t most_folded_functions = 100;
constexpr std::size_t name_bytes = 120;
constexpr std::size_t sentence_bytes = 600;
/// The end of a failed benchmark's output, in a report that is too long.
constexpr std::size_t output_bytes = 1500;

std::string sentence(std::string_view text) { return prose(text::shortened(text, sentence_bytes)); }

std::string first_few(const Texts& texts, std::string_view separator) {
  const auto shown = std::span(texts).first(std::min(texts.size(), a_few));
  return fmt::format("{}{}", fmt::join(shown, separator),
                     texts.size() > a_few ? fmt::format(" and {} more", texts.size() - a_few) : "");
}

/// Gathers texts in order, each once.
struct Distinct {
  Texts texts;
  std::set<std::string> seen;

  void add(const std::string& text) {
    if (seen.insert(text).second) {
      texts.push_back(text);
    }
  }
};

std::string verdicts(std::span<const model::Run> runs) {
  if (runs.size() == 1) {
    return headline(runs.front().comparison).text;
  }
  std::multimap<Severity, std::string, std::greater<>> by_severities;
  for (const auto& run : runs) {
    const auto outcome = outcome_of(run.comparison);
    by_severities.emplace(outcome.severity, fmt::format("{} ({}): {}", outcome.text,
                                                        prose(text::shortened(run.name, 60)),
                                                        counts(run.comparison)));
  }
  Texts texts;
  for (const auto& [severity, text] : by_severities) {
    texts.push_back(text);
  }
  return first_few(texts, " · ");
}

class Page {
 public:
  Page(std::span<const model::Run> runs, Layout layout)
      : runs_(runs),
        layout_(std::move(layout)),
        lines_(worst_first(runs)),
        prefix_(shared_prefix(lines_)) {
    for (auto& line : lines_) {
      line.prefix_size = prefix_.size();
    }
    for (const auto& run : runs) {
      for (const auto& loosening : run.comparison.loosened) {
        loosened_.add(prose(text::shortened(loosening_text(loosening), 2 * name_bytes)));
      }
    }
  }

  [[nodiscard]] std::size_t rows() const { return lines_.size(); }

  [[nodiscard]] std::string first_line() const {
    Distinct removed;
    Distinct undecided;
    Distinct changed;
    for (const auto& line : lines_) {
      if (changed_results(*line.row)) {
        changed.add(code_span(text::shortened(line.row->fullname, name_bytes)));
      }
      if (const bool gone = line.row->verdict == Verdict::removed;
          gone || left_undecided(*line.row)) {
        (gone ? removed : undecided)
            .add(code_span(text::shortened(line.row->fullname, name_bytes)));
      }
    }
    for (const auto& run : runs_) {
      for (const auto& fullname : run.comparison.also_removed) {
        removed.add(code_span(text::shortened(fullname, name_bytes)));
      }
    }
    std::string text = "### ";
    for (const auto& start : {layout_.title, layout_.caveat}) {
      text += start.empty() ? "" : prose(text::shortened(start, name_bytes)) + " · ";
    }
    text += verdicts(runs_);
    text +=
        changed.texts.empty() ? "" : " · changes the results of " + first_few(changed.texts, ", ");
    text +=
        undecided.texts.empty() ? "" : " · leaves undecided " + first_few(undecided.texts, ", ");
    text += loosened_.texts.empty() ? "" : " · loosens " + first_few(loosened_.texts, ", ");
    text += removed.texts.empty() ? "" : " · removes " + first_few(removed.texts, ", ");
    return text + '\n';
  }

  /// What follows the first line, with the `kept` worst rows.
  [[nodiscard]] std::string rest(std::size_t kept, bool brief) const {
    auto shown = std::vector(std::from_range, std::span(lines_).first(kept));
    std::ranges::stable_sort(shown, {}, group_of);
    const auto fold = std::ranges::find(shown, Group::folded, group_of);
    auto text = prefix_.empty() ? ""
                                : fmt::format("\nEvery name starts with {}.\n",
                                              code_span(text::shortened(prefix_)));
    text += section({shown.begin(), fold}, brief);
    if (fold != shown.end()) {
      const auto folded = shown.end() - fold;
      text += fmt::format("\n<details><summary>{} {}benchmark{}</summary>\n{}\n</details>\n",
                          folded, fold == shown.begin() ? "" : "more ", folded == 1 ? "" : "s",
                          section({fold, shown.end()}, brief));
    }
    if (kept < rows()) {
      text += fmt::format(
          "\n{} of the {} rows did not fit; none is worse than those shown. `report.md`, in the "
          "run's output folder, has them all.\n",
          rows() - kept, rows());
    }
    return text + not_run(brief) + warnings(brief) + ending(brief);
  }

 private:
  [[nodiscard]] std::string of_run(const model::Run& run) const {
    return runs_.size() == 1 ? "" : fmt::format(" ({})", prose(text::shortened(run.name, 60)));
  }

  [[nodiscard]] std::string name_of(const Line& line) const {
    return code_span(text::shortened(line.row->fullname)) + of_run(*line.run);
  }

  [[nodiscard]] std::string section(std::span<const Line> lines, bool brief) const {
    if (lines.empty()) {
      return {};
    }
    std::string notes;
    std::string outputs;
    std::size_t output_count = 0;
    for (const auto& line : lines) {
      const auto name = name_of(line);
      if (auto own = notes_on(*line.row, line.run->comparison); !own.empty()) {
        std::ranges::transform(own, own.begin(), sentence);
        notes += fmt::format("- {}: {}\n", name, fmt::join(own, "; "));
      }
      const auto output = line.row->output.value_or("");
      if (!output.empty() && (!brief || ++output_count <= a_few)) {
        const auto cut = brief ? output.size() - std::min(output.size(), output_bytes) : 0;
        outputs += fmt::format("\nThe end of the output of {}:\n\n{}", name,
                               code_block(std::string_view(output).substr(cut)));
      }
    }
    notes += changes(lines);
    return '\n' + markdown_table(lines, layout_.columns, runs_.size() > 1) +
           (notes.empty() ? "" : '\n' + notes) + profiles(lines, brief) + outputs;
  }

  /// Regressions that use the same changed code share a note.
  [[nodiscard]] std::string changes(std::span<const Line> lines) const {
    Distinct notes;
    std::map<std::string, Texts> names;
    for (const auto& line : lines) {
      if (const auto note = changes_note(
              *line.row, markdown_code(layout_.repository_page, line.run->comparison))) {
        notes.add(*note);
        names[*note].push_back(name_of(line));
      }
    }
    std::string text;
    for (const auto& note : notes.texts) {
      text += fmt::format("- {}: {}\n", first_few(names.at(note), ", "), note);
    }
    return text;
  }

  [[nodiscard]] std::string not_run(bool brief) const {
    Distinct parts;
    for (const auto& run : runs_) {
      const auto format = markdown_code(layout_.repository_page, run.comparison);
      const auto note = not_run_note(run.comparison, format);
      const auto functions = run.comparison.not_run.value_or(std::vector<model::ChangedCode>());
      std::string rest;
      for (const auto& function : functions | std::views::drop(named_code) |
                                      std::views::take(brief ? 0 : most_folded_functions)) {
        rest += fmt::format("- {}\n", format(function));
      }
      if (functions.size() > named_code + most_folded_functions && !brief) {
        rest += "- `comparison.json` has the rest.\n";
      }
      if (note) {
        parts.add(fmt::format("\n{}{}\n{}", *note, of_run(run),
                              rest.empty() ? ""
                                           : "\n<details><summary>The others</summary>\n\n" + rest +
                                                 "\n</details>\n"));
      }
    }
    return fmt::to_string(fmt::join(parts.texts, ""));
  }

  [[nodiscard]] std::string profiles(std::span<const Line> lines, bool brief) const {
    std::string text;
    std::size_t count = 0;
    for (const auto& line : lines) {
      if (line.row->profile && (!brief || ++count <= a_few)) {
        text += markdown_profile(*line.row, name_of(line), brief ? a_few : listed_functions);
      }
    }
    if (count > a_few) {
      text += fmt::format("\n{} of the {} profiles did not fit. `report.md` has them all.\n",
                          count - a_few, count);
    }
    return text;
  }

  [[nodiscard]] std::string warnings(bool brief) const {
    Distinct notes;
    for (const auto& run : runs_) {
      for (const auto& note : notes_on(run.comparison)) {
        notes.add(sentence(note));
      }
    }
    for (std::size_t i = a_few; i < loosened_.texts.size(); ++i) {
      notes.add(fmt::format("Head also loosens {}.", loosened_.texts[i]));
    }
    if (const auto count = notes.texts.size(); brief && count > a_few + 1) {
      notes.texts.resize(a_few);
      notes.texts.push_back(fmt::format("{} more notes did not fit.", count - a_few));
    }
    std::string text;
    for (const auto& note : notes.texts) {
      text += fmt::format("\n> {}\n", note);
    }
    return text;
  }

  [[nodiscard]] std::string ending(bool brief) const {
    std::string text;
    Distinct commands;
    for (const auto& run : runs_) {
      const auto side = [&](Side which) {
        return code_span(text::shortened(side_text(run.comparison, which), name_bytes));
      };
      text +=
          fmt::format("\nBase {}, head {}.{}\n", side(Side::base), side(Side::head),
                      run.comparison.rows.empty() ? "" : ' ' + sentence(legend(run.comparison)));
      const auto command = command_for(run.comparison);
      commands.add(brief ? text::shortened(command, output_bytes) : command);
    }
    return fmt::format("{}\nTo reproduce:\n\n{}", text,
                       code_block(fmt::to_string(fmt::join(commands.texts, "\n")), "sh"));
  }

  std::span<const model::Run> runs_;
  Layout layout_;
  std::vector<Line> lines_;
  std::string prefix_;
  Distinct loosened_;
};

}  // namespace

std::string markdown(std::span<const model::Run> runs, const Layout& layout) {
  const Page page(runs, layout);
  const auto first_line = page.first_line();
  const auto fits = [&](const std::string& rest) {
    return first_line.size() + rest.size() <= layout.max_bytes;
  };
  if (const auto whole = page.rest(page.rows(), false); fits(whole)) {
    return first_line + whole;
  }
  std::string best =
      "\nThe rest is too long to show: see `report.md` in the run's output folder.\n";
  for (std::size_t low = 0, high = page.rows() + 1; low < high;) {
    const auto kept = low + ((high - low) / 2);
    if (auto rest = page.rest(kept, true); fits(rest)) {
      best = std::move(rest);
      low = kept + 1;
    } else {
      high = kept;
    }
  }
  return first_line + best;
}

std::string markdown(const Comparison& comparison, const Layout& layout) {
  const std::array runs{model::Run{.name = comparison.device, .comparison = comparison}};
  return markdown(runs, layout);
}

}  // namespace rlbench::report
