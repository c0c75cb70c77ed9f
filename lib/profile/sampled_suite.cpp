#include "lib/profile/sampled_suite.hpp"

#include <utility>

#include "lib/process/tasks.hpp"

namespace rlbench::profile {
namespace {

using process::Clock;

/// Each round is a process that sets the benchmark up, and then makes as many calls as it is told.
bool sets_up_in_rounds(const suite::Traits& traits) {
  return traits.calibrated && !traits.calibrated->fixed;
}

class SampledRunner final : public suite::Runner {
 public:
  SampledRunner(std::unique_ptr<suite::Runner> inner, suite::RunOptions options, Sampler& sampler,
                RoundWindows& windows)
      : inner_(std::move(inner)),
        options_(std::move(options)),
        sampler_(&sampler),
        windows_(&windows) {}

  void await_start() override { inner_->await_start(); }
  void dismiss() override { inner_->dismiss(); }

  suite::Traits set_up() override {
    traits_ = inner_->set_up();
    warm_ = traits_.process_per_round() || traits_.round == suite::RoundKind::first_call;
    if (const auto* processes = tree()) {
      for (const auto& task : process::tasks_under(processes->id())) {
        windows_->processes.insert(task.process);
      }
    }
    return traits_;
  }

  void prepare() override {
    sampler_->switch_to(false);
    inner_->prepare();
  }

  void begin(const suite::RoundRequest& request) override {
    sampler_->switch_to(warm_);
    if (sets_up_in_rounds(traits_)) {
      run_control(request.iterations == 1 ? 2 : 1);
    }
    open_round(request);
  }

  std::optional<model::Round> await(Clock::time_point deadline) override {
    sampler_->switch_to(warm_);  // In a sliced round, the other side has had a turn since.
    auto round = inner_->await(deadline);
    if (round && std::exchange(warm_, true)) {
      round_.end = Clock::now();
      windows_->rounds.push_back(round_);
    }
    return round;
  }

  [[nodiscard]] const process::Tree* tree() const override { return inner_->tree(); }
  void confine(std::span<const int> cores) override { inner_->confine(cores); }
  std::string output() override { return inner_->output(); }
  suite::Finished finish() override {
    sampler_->switch_to(false);
    return inner_->finish();
  }

 private:
  void open_round(const suite::RoundRequest& request) {
    round_.begin = Clock::now();
    inner_->begin(request);
    if (const auto* processes = tree()) {
      round_.leader = processes->id();
      windows_->processes.insert(round_.leader);
    }
  }

  void run_control(std::int64_t iterations) {
    open_round({.iterations = iterations});
    if (!inner_->await(process::after(options_.timeout_seconds))) {
      throw options_.timed_out("a round", output());
    }
    round_.end = Clock::now();
    windows_->controls.push_back(round_);
    windows_->control_iterations = iterations;
    inner_->prepare();
  }

  std::unique_ptr<suite::Runner> inner_;
  suite::Traits traits_;
  suite::RunOptions options_;
  Sampler* sampler_;
  RoundWindows* windows_;
  /// A process's first call may compile things for minutes, and is not sampled.
  bool warm_ = false;
  Window round_;
};

}  // namespace

std::unique_ptr<suite::Runner> SampledSuite::start(std::span<const model::Benchmark> benchmarks,
                                                   const suite::RunOptions& options) {
  sampler_->switch_to(false);
  windows_->rounds.clear();
  windows_->controls.clear();
  return std::make_unique<SampledRunner>(inner_->start(benchmarks, options), options, *sampler_,
                                         *windows_);
}

}  // namespace rlbench::profile
