#include "lib/project/definitions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/project/pytest_paths.hpp"

namespace rlbench::project {
namespace {

using Paths = std::vector<std::string>;
using suite::SuiteConfig;

constexpr const char* key_hint =
    "in its [[suite]], write benchmarks = [\"benchmarks/\"], or benchmarks = [] if `run` says all; "
    "the work tree's rlbench.toml will do";

/// The first of `candidates` that is this suite and has the key speaks for it.
Paths paths_of(const SuiteConfig& config, const std::vector<SuiteConfig>& candidates,
               const revision::Snapshot& snapshot) {
  for (const auto& candidate : candidates) {
    if (candidate.name == config.name && candidate.benchmarks) {
      return *candidate.benchmarks;
    }
  }
  auto paths =
      config.kind == suite::Kind::pytest ? snapshot.present(pytest_paths(config.run)) : Paths();
  if (paths.empty()) {
    throw Error(fmt::format("--benchmarks-from cannot tell which files define the benchmarks of "
                            "suite '{}'",
                            config.name),
                key_hint);
  }
  return paths;
}

}  // namespace

Definitions::Definitions(Project& project, Source lender, std::string role, const Source& other)
    : cache_(&project.cache()), lender_(std::move(lender)), role_(std::move(role)) {
  auto candidates = lender_.config.suites;
  candidates.append_range(other.config.suites);
  candidates.append_range(project.config().value_or(suite::Config()).suites);
  for (const auto& config : lender_.config.suites) {
    for (auto& path : paths_of(config, candidates, lender_.snapshot)) {
      if (!std::ranges::contains(paths_, path)) {
        paths_.push_back(std::move(path));
      }
    }
  }
  check_paths(other);
  warnings_.push_back(fmt::format(
      "{}'s benchmarks{} ran on each revision's code, so changes to them were not measured", role_,
      paths_.empty() ? "" : fmt::format(" ({})", fmt::join(paths_, ", "))));
  const auto& id = lender_.snapshot.id();
  if (other.snapshot.id() != id && lent_to(other).snapshot.id() == id) {
    warnings_.emplace_back(
        "the revisions differ only within those paths, so both ran the same code");
  }
}

void Definitions::check_paths(const Source& other) const {
  auto known = lender_.snapshot.present(paths_);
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

Source Definitions::lent_to(const Source& borrower) const {
  if (borrower.snapshot.id() == lender_.snapshot.id()) {
    return borrower;
  }
  Source source{.revision = borrower.revision,
                .snapshot = borrower.snapshot.overlaid(lender_.snapshot, paths_, *cache_),
                .config = {.policy = borrower.config.policy, .suites = lender_.config.suites},
                .recipes = lender_.recipes,
                .lender = role_};
  const auto& own = borrower.config.suites;
  for (std::size_t i = 0; i < source.recipes.size(); ++i) {
    auto& config = source.config.suites[i];
    if (const auto same = std::ranges::find(own, config.name, &SuiteConfig::name);
        same != own.end()) {
      config.build = same->build;
      config.environment = same->environment;
      config.cuda_environment = same->cuda_environment;
      source.recipes[i] = borrower.recipes[static_cast<std::size_t>(same - own.begin())];
    }
  }
  return source;
}

}  // namespace rlbench::project
