#include "lib/project/benchmark_overlay.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::project {
namespace {

using Paths = std::vector<std::string>;
using config::SuiteConfig;

constexpr const char* same_code =
    "the revisions differ only within those paths, so both ran the same code";
constexpr const char* key_hint =
    "in its [[suite]], write benchmarks = [\"benchmarks/\"], or benchmarks = [] if `run` says all; "
    "the work tree's rlbench.toml will do";

/// The first of `candidates` that is this suite and has the key speaks for it.
Paths paths_of(const SuiteConfig& config, const std::vector<SuiteConfig>& candidates,
               const git::Snapshot& snapshot) {
  for (const auto& candidate : candidates) {
    if (candidate.name == config.name && candidate.benchmarks) {
      return *candidate.benchmarks;
    }
  }
  const auto guess = suite::kind_of(config).benchmark_paths;
  auto paths = guess == nullptr ? Paths() : snapshot.present(guess(config.run));
  if (paths.empty()) {
    throw Error(fmt::format("--benchmarks-from cannot tell which files define the benchmarks of "
                            "suite '{}'",
                            config.name),
                key_hint);
  }
  return paths;
}

}  // namespace

BenchmarkOverlay::BenchmarkOverlay(Project& project, LoadedRevision source, std::string role,
                                   const LoadedRevision& other)
    : cache_(&project.cache()), source_(std::move(source)), role_(std::move(role)) {
  std::vector<SuiteConfig> candidates;
  for (const auto& suites : {source_.suites, other.suites}) {
    candidates.append_range(suites | std::views::transform(&LoadedSuite::config));
  }
  candidates.append_range(project.config().value_or(config::Config()).suites);
  for (const auto& [config, recipe] : source_.suites) {
    for (auto& path : paths_of(config, candidates, source_.snapshot)) {
      if (!std::ranges::contains(paths_, path)) {
        paths_.push_back(std::move(path));
      }
    }
  }
  check_paths(other);
  warnings_.push_back(fmt::format(
      "{}'s benchmarks{} ran on each revision's code, so changes to them were not measured", role_,
      paths_.empty() ? "" : fmt::format(" ({})", fmt::join(paths_, ", "))));
  const auto& id = source_.snapshot.id();
  if (other.snapshot.id() != id && apply_to(other).snapshot.id() == id) {
    warnings_.emplace_back(same_code);
  }
}

BenchmarkOverlay BenchmarkOverlay::named(Project& project, const std::string& name,
                                         const Sides<LoadedRevision>& sides,
                                         const Sides<std::string>& roles) {
  for (const Side side : both_sides) {
    if (name == roles[side] || name == name_of(side)) {
      return {project, sides[side], roles[side], sides[other(side)]};
    }
  }
  BenchmarkOverlay overlay(project, project.load(project.repository().resolve(name)), name,
                           sides.head);
  overlay.warnings_.resize(1);
  if (sides.base.snapshot.id() != sides.head.snapshot.id() &&
      overlay.apply_to(sides.base).snapshot.id() == overlay.apply_to(sides.head).snapshot.id()) {
    overlay.warnings_.emplace_back(same_code);
  }
  return overlay;
}

void BenchmarkOverlay::check_paths(const LoadedRevision& other) const {
  auto known = source_.snapshot.present(paths_);
  if (known.empty() && !paths_.empty()) {
    throw Error(fmt::format("{} has no benchmarks to lend: there is no file at '{}'", role_,
                            fmt::join(paths_, "' or '")),
                "take the other revision's, or mend the suite's `benchmarks`");
  }
  known.append_range(other.snapshot.present(paths_));
  for (const auto& path : paths_) {
    if (!std::ranges::contains(known, path)) {
      throw Error(fmt::format("neither revision has a file at '{}'", path),
                  "mend the suite's `benchmarks`: its paths start at the repository's root");
    }
  }
}

LoadedRevision BenchmarkOverlay::apply_to(const LoadedRevision& target) const {
  if (target.snapshot.id() == source_.snapshot.id()) {
    return target;
  }
  LoadedRevision overlaid{.revision = target.revision,
                          .snapshot = target.snapshot.overlaid(source_.snapshot, paths_, *cache_),
                          .policy = target.policy,
                          .suites = source_.suites,
                          .benchmarks_from = role_};
  for (auto& [config, recipe] : overlaid.suites) {
    for (const auto& own : target.suites) {
      if (own.config.name == config.name) {
        config.environment = own.config.environment;
        recipe = own.recipe;
      }
    }
  }
  return overlaid;
}

}  // namespace rlbench::project
