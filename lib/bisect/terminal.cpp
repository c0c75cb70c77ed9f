#include "lib/bisect/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/report/messages.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/table.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::bisect {
namespace {

using model::StopReason;
using report::Severity;
using report::StyledText;
using stats::to_percent;

constexpr std::size_t output_lines = 20;

std::string short_hash(const git::Commit& commit) { return commit.hash.substr(0, 7); }

std::string title_of(const git::Commit& commit) {
  return short_hash(commit) + ' ' + commit.subject;
}

std::string change_of(const Estimate& estimate) {
  return report::change_text(to_percent(estimate.mean));
}

/// "-11.9% [-13.0, -10.8] against 1a2b3c4, in 5 pairs".
std::string step_text(const Search& search, const Step& step) {
  const auto& [mean, margin, pairs] = step.change;
  return fmt::format("{} {} against {}, in {} pairs", change_of(step.change),
                     report::interval_text({to_percent(mean - margin), to_percent(mean + margin)}),
                     short_hash(search.line[step.span.older]), pairs);
}

/// The pattern that finds this name and no other.
std::string only(const std::string& fullname) {
  return '^' + text::escaped(fullname, text::regex_characters) + '$';
}

class Page {
 public:
  Page(const BisectResult& result, std::span<const std::string> flags, const report::Style& style)
      : result_(&result), flags_(flags), style_(style) {}

  std::string text() && {
    const auto& ends = result_->ends;
    say("good: " + report::side_text(ends, Side::base));
    say("bad:  " + report::side_text(ends, Side::head));
    say(report::legend(ends));
    verdicts(ends.rows);
    for (const auto& note : report::notes_on(ends)) {
      say(note);
    }
    for (const auto& search : result_->searches) {
      commits(search);
      conclusion(search);
    }
    others();
    ending();
    return std::move(text_);
  }

 private:
  void say(const std::string& line, Severity severity = Severity::plain) {
    text_ += report::colourize({.text = line, .severity = severity}, style_) + '\n';
  }

  void paragraph() { text_ += text_.ends_with("\n\n") ? "" : "\n"; }

  void command(const Search& search, Span span, const std::string& fullname) {
    auto line =
        fmt::format("  rlbench bisect {} {} -k {}", search.line[span.older].hash.substr(0, 12),
                    search.line[span.newer].hash.substr(0, 12), text::shell_word(only(fullname)));
    for (const auto& flag : flags_) {
      line += ' ' + text::shell_word(flag);
    }
    say(line);
  }

  void verdicts(std::span<const model::Row> rows) {
    std::vector<std::vector<StyledText>> cells;
    for (const auto& row : rows) {
      const auto [base, head, change, interval, pairs, memory] = report::figures_of(row);
      cells.push_back({{.text = row.fullname},
                       {.text = change},
                       {.text = interval},
                       {.text = pairs},
                       report::verdict_of(row)});
    }
    paragraph();
    text_ += report::table({{.title = "benchmark"},
                            {.title = "change"},
                            {.title = "interval", .expendable = 1},
                            {.title = "pairs", .expendable = 2},
                            {.title = "verdict", .align_right = false}},
                           cells, style_);
    paragraph();
    for (const auto& row : rows) {
      for (const auto& note : report::notes_on(row, result_->ends)) {
        say(row.fullname + ": " + note);
      }
      const auto output = text::printable_lines(row.output.value_or(""));
      for (const auto& line : std::span(output).last(std::min(output.size(), output_lines))) {
        say("  | " + line);
      }
    }
  }

  void commits(const Search& search) {
    const auto& measured = search.measured;
    const Estimates estimates(measured);
    std::vector<std::vector<StyledText>> cells;
    for (std::size_t i = 1; i <= measured.last; ++i) {
      const StyledText hash{.text = short_hash(search.line[i])};
      if (const auto skipped = measured.skipped.find(i); skipped != measured.skipped.end()) {
        cells.push_back({hash,
                         {},
                         {},
                         {.text = "skipped: " + skipped->second, .severity = Severity::doubtful}});
      } else if (const auto level = estimates.level(i); level.pairs > 0) {
        cells.push_back({hash,
                         {.text = change_of(level)},
                         {.text = std::to_string(level.pairs)},
                         {.text = search.line[i].subject}});
      }
    }
    paragraph();
    say(fmt::format("{} against {}, {}:", result_->fullname, short_hash(search.line.front()),
                    &search == result_->searches.data() ? "oldest commit first"
                                                        : "where the merged branch starts"));
    paragraph();
    text_ += report::table({{.title = "commit"},
                            {.title = "change"},
                            {.title = "pairs"},
                            {.title = "subject", .align_right = false}},
                           cells, style_);
    paragraph();
  }

  void conclusion(const Search& search) {
    if (!search.answer) {
      const auto span = narrowed(search.measured);
      say(fmt::format("So far, {} looks good and {} bad. To go on:",
                      short_hash(search.line[span.older]), short_hash(search.line[span.newer])));
      command(search, span, result_->fullname);
      return;
    }
    const auto& answer = *search.answer;
    if (answer.outcome == SearchOutcome::spread || answer.shared) {
      say(fmt::format("The loss of {} is spread over several commits, among them:",
                      change_of(Estimates(search.measured).level(search.measured.last)).substr(1)),
          Severity::doubtful);
      for (const auto& step : answer.steps) {
        say(fmt::format("  {}: {}", short_hash(search.line[step.span.newer]),
                        step_text(search, step)));
      }
    }
    if (answer.more_follows) {
      say("To find the next:");
      command(search, {.older = answer.first.span.newer, .newer = search.measured.last},
              result_->fullname);
    }
    outcome(search, answer);
  }

  void outcome(const Search& search, const SearchResult& answer) {
    const auto& [older, newer] = answer.first.span;
    switch (answer.outcome) {
      case SearchOutcome::found:
        say("The first slow commit is " + title_of(search.line[newer]), Severity::bad);
        say("Confirmed against its parent: " + step_text(search, answer.first) + '.');
        if (search.line[newer].parents.size() > 1 &&
            !std::ranges::contains(flags_, "--all-parents")) {
          say("It is a merge; --all-parents goes on in the branch that it merged.");
        }
        break;
      case SearchOutcome::hidden:
        say(fmt::format("The loss is in one of these {} commits, of which only the last can be "
                        "measured: {}.",
                        newer - older, step_text(search, answer.first)),
            Severity::doubtful);
        for (auto i = older + 1; i <= newer; ++i) {
          say("  " + title_of(search.line[i]));
        }
        break;
      case SearchOutcome::spread:
        say("No commit that was tried is slow by itself.", Severity::doubtful);
        break;
      case SearchOutcome::unclear:
        say("No commit could be confirmed: the noise is too large, or the measurements disagree. "
            "'rlbench doctor' checks the machine.",
            Severity::doubtful);
        break;
    }
  }

  void others() {
    if (result_->others.empty()) {
      return;
    }
    paragraph();
    say("The other regressions, from its parent to that commit:");
    verdicts(result_->others);
    const auto& search = result_->searches.front();
    for (const auto& row : result_->others) {
      if (row.verdict != model::Verdict::regression) {
        say(row.fullname + " needs a search of its own:");
        command(search, {.newer = search.measured.last}, row.fullname);
      }
    }
  }

  void ending() {
    if (result_->stop_reason != StopReason::finished) {
      paragraph();
      say(result_->stop_reason == StopReason::interrupted ? "Interrupted."
                                                          : "The --budget ran out.",
          Severity::doubtful);
    } else if (const auto answer = result_->slow_commit()) {
      paragraph();
      say(answer->commit().hash);
    } else if (result_->no_loss()) {
      paragraph();
      say("The loss is not there: no benchmark lost as much as its threshold. --threshold can ask "
          "for a smaller one.",
          Severity::good);
    }
  }

  const BisectResult* result_;
  std::span<const std::string> flags_;
  report::Style style_;
  std::string text_;
};

}  // namespace

std::string terminal(const BisectResult& result, std::span<const std::string> flags,
                     const report::Style& style) {
  return Page(result, flags, style).text();
}

}  // namespace rlbench::bisect
