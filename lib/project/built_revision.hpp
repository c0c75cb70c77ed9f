#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/builds/build.hpp"
#include "lib/config/config.hpp"
#include "lib/model/results.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/progress/progress.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::project {

/// A suite, or a part of one, whose benchmarks are unknown. It skipped itself, or is a suite that
/// base could not build or list.
struct StoppedPart {
  std::string suite_name;
  /// The name that its benchmarks' fullnames start with.
  std::string fullname = "*";
  model::FailureOrSkip why;
  /// What went wrong, as it would have ended the run.
  std::optional<Error> error;
};

/// A suite that is ready to be listed.
struct OpenSuite {
  OpenSuite(const config::SuiteConfig& config, const suite::BuildContext& context,
            suite::BuiltBenchmark of_revision);

  std::unique_ptr<suite::Suite> suite;
  /// What all its benchmarks have in common.
  suite::BuiltBenchmark common;
};

/// A built revision. Its builds stay in the cache while it lives.
struct BuiltRevision {
  model::MeasuredCommit commit;
  /// The folder that the revisions of one run have in common.
  std::shared_ptr<const cache::Scratch> scratch;
  /// Each suite's build, which is null if it failed.
  std::vector<std::shared_ptr<const builds::Build>> builds;
  std::vector<std::unique_ptr<suite::Suite>> suites;
  /// Its benchmarks as its suites list them, no fullname twice; and the same, ready to run.
  std::vector<model::Benchmark> listing;
  std::vector<suite::BuiltBenchmark> benchmarks;
  std::vector<StoppedPart> stopped_parts;
  /// What `install` gave each suite that has it, by the suite's name.
  std::map<std::string, model::Packages> packages;
  /// The warnings that count if it is base.
  std::vector<std::string> notes_on_base;

  /// Lists a suite's benchmarks. `what` names the suite in the CannotRun that is thrown when it
  /// cannot be listed.
  void add_suite(const config::SuiteConfig& config, OpenSuite open,
                 const suite::RunOptions& options, const std::string& what);
};

/// Returns what `list` does. It runs as a stage of `progress`, and its time is added to `seconds`.
[[nodiscard]] auto as_listing(progress::Progress& progress, double& seconds, auto list) {
  const auto start = process::Clock::now();
  progress.begin("Listing the benchmarks");
  try {
    auto listed = list();
    progress.finish("done");
    seconds += process::seconds_since(start);
    return listed;
  } catch (const Error&) {
    progress.finish("failed");
    throw;
  }
}

/// Where a side could not load a file or a suite, or skipped it, lists the other side's benchmarks
/// in it as failed or skipped there. They would otherwise pass for removed or added.
void list_lost_benchmarks(BuiltRevision& revision, const BuiltRevision& other);

/// A suite that runs in the current folder, with no revision, no build and no imports corrected.
[[nodiscard]] BuiltRevision open_in_place(const config::SuiteConfig& config,
                                          const cache::Cache& cache,
                                          const suite::RunOptions& options, Side side);

}  // namespace rlbench::project
