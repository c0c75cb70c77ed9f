#include "lib/github/label.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "lib/compare/gate.hpp"
#include "lib/github/api.hpp"
#include "lib/github/event.hpp"
#include "lib/github/fields.hpp"

namespace rlbench::github {
namespace {

std::vector<std::string> current_labels(progress::Progress& progress) {
  auto event = current_event();
  // That event has no labels, and without them the queue would refuse an accepted slowdown.
  if (event.name == "merge_group" && event.pull_request &&
      !process::variable("GITHUB_API_URL").empty()) {
    Api api("", progress);
    const auto pull = api.get(api.url(fmt::format("/pulls/{}", *event.pull_request)),
                              fmt::format("read pull request {}", *event.pull_request));
    for (const auto& label : pull.contains("labels") ? pull.at("labels") : nlohmann::json()) {
      event.labels.push_back(text_at(label, "/name"));
    }
  }
  return event.labels;
}

}  // namespace

void accept_if_labelled(compare::Comparison& comparison, const std::string& label,
                        progress::Progress& progress) {
  const auto is_acceptable = [&](compare::Row row) {
    const bool failed = fails_gate(row, comparison.fail_on);
    row.accepted = true;
    return failed && !fails_gate(row, comparison.fail_on);
  };
  if (!inside_actions() || label.empty() || comparison.interrupted ||
      std::ranges::none_of(comparison.rows, is_acceptable)) {
    return;
  }
  try {
    const auto is_it = [&](const std::string& name) {
      return ::strcasecmp(name.c_str(), label.c_str()) == 0;
    };
    if (std::ranges::none_of(current_labels(progress), is_it)) {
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
