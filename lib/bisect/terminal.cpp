#include "lib/bisect/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/compare/estimator.hpp"
#include "lib/progress/printable.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/table.hpp"
#include "lib/report/wording.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::bisect {
namespace {

using compare::Ending;
using compare::Side;
using compare::to_percent;
using report::Statement;
using report::Tone;

constexpr std::size_t output_lines = 20;

std::string short_hash(const revision::Commit& commit) { return commit.hash.substr(0, 7); }

std::string title_of(const revision::Commit& commit) {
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
  std::string pattern = "^";
  for (const char letter : fullname) {
    pattern.append(std::string_view(R"(^$\.*+?()[]{}|)").contains(letter) ? 1 : 0, '\\');
    pattern += letter;
  }
  return pattern + '$';
}

class Page {
 public:
  Page(const Account& account, std::span<const std::string> flags, const report::Style& style)
      : account_(&account), flags_(flags), style_(style) {}

  std::string text() && {
    const auto& ends = account_->ends;
    say("good: " + report::side_text(ends, Side::base));
    say("bad:  " + report::side_text(ends, Side::head));
    say(report::legend(ends));
    verdicts(ends.rows);
    for (const auto& note : report::notes_on(ends)) {
      say(note);
    }
    for (const auto& search : account_->searches) {
      commits(search);
      conclusion(search);
    }
    others();
    ending();
    return std::move(text_);
  }

 private:
  void say(const std::string& line, Tone tone = Tone::plain) {
    text_ += report::painted({.text = line, .tone = tone}, style_) + '\n';
  }

  void paragraph() { text_ += text_.ends_with("\n\n") ? "" : "\n"; }

  void command(const Search& search, Span span, const std::string& fullname) {
    auto line = fmt::format(
        "  rlbench bisect {} {} -k {}", search.line[span.older].hash.substr(0, 12),
        search.line[span.newer].hash.substr(0, 12), revision::shell_word(only(fullname)));
    for (const auto& flag : flags_) {
      line += ' ' + revision::shell_word(flag);
    }
    say(line);
  }

  void verdicts(std::span<const compare::Row> rows) {
    std::vector<std::vector<Statement>> cells;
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
      for (const auto& note : report::notes_on(row, account_->ends)) {
        say(row.fullname + ": " + note);
      }
      const auto output = progress::printable_lines(row.output.value_or(""));
      for (const auto& line : std::span(output).last(std::min(output.size(), output_lines))) {
        say("  | " + line);
      }
    }
  }

  void commits(const Search& search) {
    const auto& evidence = search.evidence;
    const Estimates estimates(evidence);
    std::vector<std::vector<Statement>> cells;
    for (std::size_t i = 1; i <= evidence.last; ++i) {
      const Statement hash{.text = short_hash(search.line[i])};
      if (const auto skipped = evidence.skipped.find(i); skipped != evidence.skipped.end()) {
        cells.push_back(
            {hash, {}, {}, {.text = "skipped: " + skipped->second, .tone = Tone::doubtful}});
      } else if (const auto level = estimates.level(i); level.pairs > 0) {
        cells.push_back({hash,
                         {.text = change_of(level)},
                         {.text = std::to_string(level.pairs)},
                         {.text = search.line[i].subject}});
      }
    }
    paragraph();
    say(fmt::format("{} against {}, {}:", account_->fullname, short_hash(search.line.front()),
                    &search == account_->searches.data() ? "oldest commit first"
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
    if (!search.finding) {
      const auto span = narrowed(search.evidence);
      say(fmt::format("So far, {} looks good and {} bad. To go on:",
                      short_hash(search.line[span.older]), short_hash(search.line[span.newer])));
      command(search, span, account_->fullname);
      return;
    }
    const auto& finding = *search.finding;
    if (finding.outcome == Outcome::spread || finding.shared) {
      say(fmt::format("The loss of {} is spread over several commits, among them:",
                      change_of(Estimates(search.evidence).level(search.evidence.last)).substr(1)),
          Tone::doubtful);
      for (const auto& step : finding.steps) {
        say(fmt::format("  {}: {}", short_hash(search.line[step.span.newer]),
                        step_text(search, step)));
      }
    }
    if (finding.more_follows) {
      say("To find the next:");
      command(search, {.older = finding.first.span.newer, .newer = search.evidence.last},
              account_->fullname);
    }
    outcome(search, finding);
  }

  void outcome(const Search& search, const Finding& finding) {
    const auto& [older, newer] = finding.first.span;
    switch (finding.outcome) {
      case Outcome::found:
        say("The first slow commit is " + title_of(search.line[newer]), Tone::bad);
        say("Confirmed against its parent: " + step_text(search, finding.first) + '.');
        if (search.line[newer].parents.size() > 1 &&
            !std::ranges::contains(flags_, "--all-parents")) {
          say("It is a merge; --all-parents goes on in the branch that it merged.");
        }
        break;
      case Outcome::hidden:
        say(fmt::format("The loss is in one of these {} commits, of which only the last can be "
                        "measured: {}.",
                        newer - older, step_text(search, finding.first)),
            Tone::doubtful);
        for (auto i = older + 1; i <= newer; ++i) {
          say("  " + title_of(search.line[i]));
        }
        break;
      case Outcome::spread:
        say("No commit that was tried is slow by itself.", Tone::doubtful);
        break;
      case Outcome::unclear:
        say("No commit could be confirmed: the noise is too large, or the measurements disagree. "
            "'rlbench doctor' checks the machine.",
            Tone::doubtful);
        break;
    }
  }

  void others() {
    if (account_->others.empty()) {
      return;
    }
    paragraph();
    say("The other regressions, from its parent to that commit:");
    verdicts(account_->others);
    const auto& search = account_->searches.front();
    for (const auto& row : account_->others) {
      if (row.verdict != compare::Verdict::regression) {
        say(row.fullname + " needs a search of its own:");
        command(search, {.newer = search.evidence.last}, row.fullname);
      }
    }
  }

  void ending() {
    if (account_->ending != Ending::finished) {
      paragraph();
      say(account_->ending == Ending::interrupted ? "Interrupted." : "The --budget ran out.",
          Tone::doubtful);
    } else if (const auto answer = account_->answer()) {
      paragraph();
      say(answer->commit().hash);
    } else if (account_->no_loss()) {
      paragraph();
      say("The loss is not there: no benchmark lost as much as its threshold. --threshold can ask "
          "for a smaller one.",
          Tone::good);
    }
  }

  const Account* account_;
  std::span<const std::string> flags_;
  report::Style style_;
  std::string text_;
};

}  // namespace

std::string terminal(const Account& account, std::span<const std::string> flags,
                     const report::Style& style) {
  return Page(account, flags, style).text();
}

}  // namespace rlbench::bisect
