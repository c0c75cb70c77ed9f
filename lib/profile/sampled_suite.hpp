#pragma once

#include <set>
#include <vector>

#include "lib/profile/sampler.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::profile {

/// When one side's latest runner ran its rounds.
struct RoundWindows {
  std::vector<Window> rounds;
  /// A control run for each round whose process also sets the benchmark up. The two differ only in
  /// their number of calls, so their difference is free of the set-up.
  std::vector<Window> controls;
  std::int64_t control_iterations = 0;
  /// The side's processes, including those of earlier runners.
  std::set<pid_t> processes;
};

/// Any kind of suite, with the sampler switched on for its rounds and off for its set-up.
class SampledSuite final : public suite::Suite {
 public:
  SampledSuite(suite::Suite& inner, Sampler& sampler, RoundWindows& windows)
      : inner_(&inner), sampler_(&sampler), windows_(&windows) {}

  std::vector<model::Benchmark> list(const suite::RunOptions& options) override {
    return inner_->list(options);
  }

  std::unique_ptr<suite::Runner> start(std::span<const model::Benchmark> benchmarks,
                                       const suite::RunOptions& options) override;

 private:
  suite::Suite* inner_;
  Sampler* sampler_;
  RoundWindows* windows_;
};

}  // namespace rlbench::profile
