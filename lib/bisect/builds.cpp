#include "lib/bisect/builds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::bisect {

using compare::Side;

Builds::Builds(project::Project& project, const compare::Sides<revision::Revision>& ends,
               std::optional<Side> benchmarks_from, suite::Conditions conditions,
               progress::Progress& progress)
    : project_(&project), progress_(&progress), conditions_(std::move(conditions)) {
  const auto good = project.load(ends.base, conditions_);
  const auto bad = project.load(ends.head, conditions_);
  policy_ = project.policy(good, bad);
  if (benchmarks_from == Side::base) {
    definitions_.emplace(project, good, "good", bad);
  } else if (benchmarks_from) {
    definitions_.emplace(project, bad, "bad", good);
  }
  for (const Side side : compare::both_sides) {
    const auto source = with_definitions(side == Side::base ? good : bad);
    auto built = project.build(source, side == Side::base ? "good" : "bad", conditions_, progress);
    for (std::size_t i = 0; i < built.suites.size(); ++i) {
      suite_names_[built.suites[i].get()] = source.config.suites[i].name;
    }
    ends_[side] =
        built_.emplace(ends[side].commit, std::move(built)).first->second.value().entrants;
  }
  project.cache().trim();
}

std::vector<std::string> Builds::warnings() const {
  return definitions_ ? definitions_->warnings() : std::vector<std::string>();
}

std::vector<project::Match> Builds::line_up(const project::Selection& selection) const {
  return project::line_up(ends_.base, ends_.head, selection, policy_.aliases);
}

void Builds::need(const project::Match& benchmark) {
  for (const Side side : compare::both_sides) {
    if (const auto& entrant = benchmark[side]) {
      needed_suites_.insert(suite_names_.at(entrant->suite));
    }
  }
}

std::expected<compare::Entrant, std::string> Builds::find(const std::string& commit,
                                                          const project::Match& benchmark) {
  if (!built_.contains(commit)) {
    built_.emplace(commit, try_to_build(commit));
    project_->cache().trim();
  }
  const auto& built = built_.at(commit);
  if (!built) {
    return std::unexpected(built.error());
  }
  for (const auto& name :
       {project::fullname_of(benchmark), project::fullname_of({.base = benchmark.base})}) {
    for (const auto& entrant : built->entrants) {
      if (entrant.benchmark.fullname == name) {
        return entrant;
      }
    }
  }
  return std::unexpected("it lacks the benchmark");
}

project::Source Builds::with_definitions(const project::Source& source) const {
  return definitions_ ? definitions_->lent_to(source) : source;
}

std::expected<project::Built, std::string> Builds::try_to_build(const std::string& commit) {
  try {
    auto revision = project_->resolve(commit);
    revision.label = commit.substr(0, 7);
    auto source = with_definitions(project_->load(revision, conditions_));
    auto& suites = source.config.suites;
    const auto needed = [&](const auto& config) { return needed_suites_.contains(config.name); };
    // Where the suite had another name, any may be the one.
    if (std::ranges::any_of(suites, needed)) {
      for (auto i = std::ssize(suites) - 1; i >= 0; --i) {
        if (!needed(*(suites.begin() + i))) {
          suites.erase(suites.begin() + i);
          source.recipes.erase(source.recipes.begin() + i);
        }
      }
    }
    return project_->build(source, "", conditions_, *progress_);
  } catch (const Error& error) {
    // A full disk is not the commit's fault, and would fail all the others.
    if (error.hint() == os_error("build", ENOSPC).hint()) {
      throw;
    }
    const std::string message = error.what();
    auto reason = message.substr(0, message.find('\n'));
    reason.erase(reason.find_last_not_of(':') + 1);
    progress_->note(fmt::format("Skipping {}: {}; {}", commit.substr(0, 7), reason, error.hint()));
    return std::unexpected(reason);
  }
}

}  // namespace rlbench::bisect
