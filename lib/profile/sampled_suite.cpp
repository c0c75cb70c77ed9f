#include "lib/profile/sampled_suite.hpp"

#include <utility>

#include "lib/process/tasks.hpp"

namespace rlbench::profile {
namespace {

using process::Clock;

/// Each round is a process that sets the benchmark up, and then makes as many calls as it is told.
bool sets_up_in_rounds(const suite::Traits& traits) {
  return traits.process_per_round && !traits.single_call &&
         !(traits.pace && traits.pace->fixed_calls);
}

class SampledRunner final : public suite::Runner {
 public:
  SampledRunner(std::unique_ptr<suite::Runner> inner, suite::Conditions conditions,
                Sampler& sampler, Log& log)
      : inner_(std::move(inner)),
        conditions_(std::move(conditions)),
        sampler_(&sampler),
        log_(&log),
        warm_(inner_->traits().process_per_round) {
    note_processes();
  }

  [[nodiscard]] suite::Traits traits() const override { return inner_->traits(); }

  void prepare() override {
    sampler_->switch_to(false);
    inner_->prepare();
  }

  void begin(std::int64_t iterations, bool want_digest) override {
    sampler_->switch_to(warm_);
    if (sets_up_in_rounds(traits())) {
      run_control(iterations == 1 ? 2 : 1);
    }
    open_round(iterations, want_digest);
  }

  std::optional<suite::Round> await(Clock::time_point deadline) override {
    sampler_->switch_to(warm_);  // In a sliced round, the other side has had a turn since.
    auto round = inner_->await(deadline);
    if (round && std::exchange(warm_, true)) {
      round_.end = Clock::now();
      log_->rounds.push_back(round_);
    }
    return round;
  }

  [[nodiscard]] const process::Tree* tree() const override { return inner_->tree(); }
  void confine(std::span<const int> cores) override { inner_->confine(cores); }
  void expect_slicing() override { inner_->expect_slicing(); }
  std::string output() override { return inner_->output(); }
  [[nodiscard]] suite::Findings findings() const override { return inner_->findings(); }

  std::int64_t finish() override {
    sampler_->switch_to(false);
    return inner_->finish();
  }

 private:
  void open_round(std::int64_t iterations, bool want_digest) {
    round_.begin = Clock::now();
    inner_->begin(iterations, want_digest);
    if (const auto* processes = tree()) {
      round_.leader = processes->id();
      log_->processes.insert(round_.leader);
    }
  }

  void run_control(std::int64_t iterations) {
    open_round(iterations, false);
    if (!inner_->await(process::after(conditions_.timeout_seconds))) {
      throw suite::Failure(suite::timed_out("a round", conditions_), output());
    }
    round_.end = Clock::now();
    log_->controls.push_back(round_);
    log_->control_iterations = iterations;
    inner_->prepare();
  }

  void note_processes() {
    if (const auto* processes = tree()) {
      for (const auto& task : process::tasks_under(processes->id())) {
        log_->processes.insert(task.process);
      }
    }
  }

  std::unique_ptr<suite::Runner> inner_;
  suite::Conditions conditions_;
  Sampler* sampler_;
  Log* log_;
  /// A process's first call may compile things for minutes, and is not sampled.
  bool warm_;
  Window round_;
};

}  // namespace

suite::Launch SampledSuite::launch(const suite::Benchmark& benchmark,
                                   const suite::Conditions& conditions) const {
  sampler_->switch_to(false);
  log_->rounds.clear();
  log_->controls.clear();
  return [this, &conditions, rest = inner_->launch(benchmark, conditions)]() mutable {
    return std::make_unique<SampledRunner>(rest(), conditions, *sampler_, *log_);
  };
}

}  // namespace rlbench::profile
