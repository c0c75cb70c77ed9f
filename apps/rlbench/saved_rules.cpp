#include "apps/rlbench/saved_rules.hpp"

#include "lib/error/error.hpp"
#include "lib/github/event.hpp"
#include "lib/project/loosened.hpp"
#include "lib/project/project.hpp"

namespace rlbench::cli {

SavedRules rules_for_saved_files(progress::Progress& progress) {
  const auto own = project::nearby_config();
  const auto event = process::variable("GITHUB_EVENT_NAME");
  if (!own || !github::inside_actions() || (event != "pull_request" && event != "merge_group")) {
    return {.policy = own.value_or(suite::Config{}).policy};
  }
  SavedRules rules;
  try {
    auto change = github::change_of(github::current_event());
    change.from_merge_base = false;
    const auto obtained = revision::obtain(change, revision::Cache::open(), progress);
    rules.policy = project::Project(obtained.repository, {}).load(obtained.base).config.policy;
    rules.written = {.base = rules.policy, .head = own->policy};
  } catch (const Error& error) {
    rules.warnings.push_back(
        std::string("base's rlbench.toml cannot be read, so its thresholds do not count: ") +
        error.what());
  }
  auto aliases = own->policy.aliases;
  aliases.merge(rules.policy.aliases);
  rules.policy.aliases = std::move(aliases);
  rules.policy.by_old_names = true;
  return rules;
}

std::vector<compare::Loosening> SavedRules::loosened(std::span<const compare::Row> rows) const {
  if (!written) {
    return {};
  }
  std::vector<project::Match> matches;
  for (const auto& row : rows) {
    if (row.ops.base && row.ops.head) {
      matches.push_back(
          {.base =
               compare::Entrant{.benchmark = {.fullname = row.renamed_from.value_or(row.fullname)}},
           .head = compare::Entrant{.benchmark = {.fullname = row.fullname}}});
    }
  }
  return project::loosened(*written, matches);
}

}  // namespace rlbench::cli
