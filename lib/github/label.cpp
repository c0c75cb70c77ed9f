#include "lib/github/label.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/github/api.hpp"
#include "lib/github/event.hpp"
#include "lib/json/fields.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

std::vector<std::string> current_labels(const Context& context, progress::Progress& progress) {
  auto event = read_event(context);
  // That event has no labels, and without them the queue would refuse an accepted slowdown.
  if (event.name == "merge_group" && event.pull_request && !context.api_url.empty()) {
    const auto pull = Api(context, "", progress).pull_request(*event.pull_request);
    for (const auto& label : json::at(pull, "labels")) {
      event.labels.push_back(json::text_at(label, "name"));
    }
  }
  return event.labels;
}

}  // namespace

void accept_if_labelled(const Context& context, model::Comparison& comparison,
                        const std::string& label, progress::Progress& progress) {
  const bool unjudged = why_unjudged(comparison).has_value();
  const auto is_acceptable = [&](model::Row row) {
    const bool blocks = fails_gate(row, comparison.fail_on) || stops_run(row, comparison.fail_on) ||
                        (unjudged && row.verdict == model::Verdict::inconclusive);
    row.accepted = true;
    return blocks && !fails_gate(row, comparison.fail_on);
  };
  if (!context.inside_actions || label.empty() || comparison.interrupted ||
      std::ranges::none_of(comparison.rows, is_acceptable)) {
    return;
  }
  try {
    if (!std::ranges::contains(current_labels(context, progress), text::lower(label),
                               text::lower)) {
      return;
    }
  } catch (const Error& error) {
    comparison.warnings.push_back(
        fmt::format("the label '{}' could not be looked for: {}", label, error.what()));
    return;
  }
  for (auto& row : comparison.rows) {
    row.accepted = row.accepted || is_acceptable(row);
  }
  comparison.warnings.push_back(fmt::format("the label '{}' accepts every slowdown", label));
}

}  // namespace rlbench::github
