#pragma once

#include <set>
#include <vector>

#include "lib/profile/sampler.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::profile {

/// What one side's latest runner did.
struct Log {
  std::vector<Window> rounds;
  /// One for each round, where a round's process also sets the benchmark up. The two differ only in
  /// their number of calls, so their difference is free of the set-up.
  std::vector<Window> controls;
  std::int64_t control_iterations = 0;
  /// Those of earlier runners too.
  std::set<pid_t> processes;
};

/// Any kind of suite, with the sampler switched on for its rounds and off for its set-up.
class SampledSuite final : public suite::Suite {
 public:
  SampledSuite(const suite::Suite& inner, Sampler& sampler, Log& log)
      : inner_(&inner), sampler_(&sampler), log_(&log) {}

  [[nodiscard]] std::vector<suite::Benchmark> list(
      const suite::Conditions& conditions) const override {
    return inner_->list(conditions);
  }

  [[nodiscard]] std::unique_ptr<suite::Runner> start(
      const suite::Benchmark& benchmark, const suite::Conditions& conditions) const override {
    return launch(benchmark, conditions)();
  }

  [[nodiscard]] suite::Launch launch(const suite::Benchmark& benchmark,
                                     const suite::Conditions& conditions) const override;

 private:
  const suite::Suite* inner_;
  Sampler* sampler_;
  Log* log_;
};

}  // namespace rlbench::profile
