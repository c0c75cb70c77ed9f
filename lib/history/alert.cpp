#include "lib/history/alert.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/error/error.hpp"
#include "lib/report/markdown_text.hpp"
#include "lib/report/quantities.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::history {
namespace {

/// Leaves a comment room for its mentions.
constexpr std::size_t max_table_bytes = 50000;
/// 105 over 100 is a hair above 105% in floating point.
constexpr double rounding_pct = 1e-9;

}  // namespace

std::vector<Step> alerts(const Addition& addition, double threshold_pct) {
  auto steps = addition.steps;
  std::erase_if(steps,
                [&](const Step& step) { return 100 * step.ratio <= threshold_pct + rounding_pct; });
  std::ranges::stable_sort(steps, std::greater{}, &Step::ratio);
  return steps;
}

std::string alert_text(const Step& step) {
  return fmt::format("{}: {} to {}, a ratio of {:.4g}%", step.fullname,
                     report::rate_text(step.previous_ops), report::rate_text(step.ops),
                     100 * step.ratio);
}

std::vector<std::string> parse_mentions(std::span<const std::string> lists) {
  auto text = fmt::to_string(fmt::join(lists, " "));
  std::ranges::replace_if(text, [](char letter) { return letter == ',' || letter == '\n'; }, ' ');
  auto mentions = text::split(text, ' ');
  for (auto& mention : mentions) {
    const auto name = mention.substr(mention.starts_with('@') ? 1 : 0);
    if (name.empty() || !text::is_plain(name, "-_/")) {
      throw Error(fmt::format("--cc: '{}' is not a GitHub user or team", mention),
                  "write it like @user,@organisation/team");
    }
    mention = '@' + name;
  }
  return mentions;
}

std::string alert_markdown(const CommitResults& results, const Addition& addition,
                           double threshold_pct, std::span<const std::string> mentions) {
  const auto steps = alerts(addition, threshold_pct);
  auto text = fmt::format(
      "### Performance alert: {} benchmark{} of {} slowed down\n\n"
      "Commit {} against {}. The ratio is the previous speed over this one, and the threshold is "
      "{:g}%. The two were measured in separate runs, so machine drift is not ruled out.\n\n"
      "| name | previous ops | ops | ratio |\n| :-- | --: | --: | --: |\n",
      steps.size(), steps.size() == 1 ? "" : "s", report::code_span(text::shortened(results.suite)),
      report::code_span(results.commit.id.substr(0, 7)),
      report::code_span(addition.previous_commit.substr(0, 7)), threshold_pct);
  std::size_t shown = 0;
  for (; shown < steps.size() && text.size() < max_table_bytes; ++shown) {
    const auto& step = steps[shown];
    const auto older = step.previous_commit == addition.previous_commit
                           ? ""
                           : " at " + report::code_cell(step.previous_commit.substr(0, 7));
    text += fmt::format("| {} | {} | {} | {:.4g}% |\n",
                        report::code_cell(text::shortened(step.fullname)),
                        report::rate_text(step.previous_ops) + older, report::rate_text(step.ops),
                        100 * step.ratio);
  }
  if (shown < steps.size()) {
    text += fmt::format("\n{} milder ones did not fit.\n", steps.size() - shown);
  }
  return mentions.empty() ? text : fmt::format("{}\ncc {}\n", text, fmt::join(mentions, " "));
}

}  // namespace rlbench::history
