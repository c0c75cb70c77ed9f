#include "lib/bisect/built_commits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/text/text.hpp"

namespace rlbench::bisect {

BuiltCommits::BuiltCommits(project::Project& project, const Sides<project::LoadedRevision>& ends,
                           const std::string& benchmarks_from, progress::Progress& progress)
    : project_(&project), progress_(&progress) {
  const Sides<std::string> roles{.base = "good", .head = "bad"};
  if (!benchmarks_from.empty()) {
    overlay_ = project::BenchmarkOverlay::named(project, benchmarks_from, ends, roles);
  }
  for (const Side side : both_sides) {
    ends_[side] = project.build(overlaid(ends[side]), roles[side]);
    benchmarks_.emplace(ends[side].revision.commit, ends_[side].benchmarks);
  }
  project.cache().trim();
}

std::vector<std::string> BuiltCommits::warnings() const {
  return overlay_ ? overlay_->warnings() : std::vector<std::string>();
}

void BuiltCommits::need(const suite::BuiltSides& benchmark) {
  for (const Side side : both_sides) {
    if (const auto& built = benchmark[side]) {
      needed_suites_.insert(built->suite_name);
    }
  }
}

std::expected<suite::BuiltBenchmark, std::string> BuiltCommits::find(
    const std::string& commit, const suite::BuiltSides& benchmark) {
  if (!benchmarks_.contains(commit)) {
    benchmarks_.emplace(commit, try_to_build(commit));
    project_->cache().trim();
  }
  const auto& all = benchmarks_.at(commit);
  if (!all) {
    return std::unexpected(all.error());
  }
  for (const auto& wanted : {benchmark.head, benchmark.base}) {
    const auto name = wanted ? wanted->benchmark.fullname : "";
    for (const auto& built : *all) {
      if (built.benchmark.fullname == name) {
        return built;
      }
    }
  }
  return std::unexpected("it lacks the benchmark");
}

project::LoadedRevision BuiltCommits::overlaid(const project::LoadedRevision& loaded) const {
  return overlay_ ? overlay_->apply_to(loaded) : loaded;
}

std::expected<std::vector<suite::BuiltBenchmark>, std::string> BuiltCommits::try_to_build(
    const std::string& commit) {
  try {
    auto revision = project_->repository().resolve(commit);
    revision.label = commit.substr(0, 7);
    auto loaded = overlaid(project_->load(revision));
    const auto needless = [&](const auto& each) {
      return !needed_suites_.contains(each.config.name);
    };
    // Where the suite had another name, any may be the one.
    if (!std::ranges::all_of(loaded.suites, needless)) {
      std::erase_if(loaded.suites, needless);
    }
    return between_.emplace_back(project_->build(loaded)).benchmarks;
  } catch (const Error& error) {
    // A full disk is not the commit's fault, and would fail all the others.
    if (error.hint() == os_error("build", ENOSPC).hint()) {
      throw;
    }
    const std::string message = error.what();
    const auto reason = text::trimmed(message.substr(0, message.find('\n')), ":");
    progress_->note(fmt::format("Skipping {}: {}; {}", commit.substr(0, 7), reason, error.hint()));
    return std::unexpected(reason);
  }
}

}  // namespace rlbench::bisect
