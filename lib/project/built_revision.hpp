#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/builds/build.hpp"
#include "lib/config/config.hpp"
#include "lib/model/results.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::project {

/// A built revision. Its builds stay in the cache while it lives.
struct BuiltRevision {
  model::MeasuredCommit commit;
  /// The folder that the revisions of one run have in common.
  std::shared_ptr<const cache::Scratch> scratch;
  std::vector<std::shared_ptr<const builds::Build>> builds;
  std::vector<std::unique_ptr<suite::Suite>> suites;
  /// Its benchmarks as its suites list them, no fullname twice; and the same, ready to run.
  std::vector<model::Benchmark> listing;
  std::vector<suite::BuiltBenchmark> benchmarks;
  std::vector<std::string> warnings;

  /// Opens a suite and lists its benchmarks, which get the fingerprint and the audit of `common`.
  /// `what` names the suite in an Error.
  void add_suite(const config::SuiteConfig& config, const suite::BuildContext& context,
                 const suite::RunOptions& options, const std::string& what,
                 suite::BuiltBenchmark common);
};

/// Where a side could not load a file of benchmarks, lists the other side's benchmarks in it as
/// failed there. They would otherwise pass for removed or added.
void fail_unloadable(BuiltRevision& revision, const BuiltRevision& other);

/// A suite that runs in the current folder, with no revision, no build and no imports corrected.
[[nodiscard]] BuiltRevision open_in_place(const config::SuiteConfig& config,
                                          const cache::Cache& cache,
                                          const suite::RunOptions& options, Side side);

}  // namespace rlbench::project
