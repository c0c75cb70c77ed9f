#include "test/lib/measure/fakes.hpp"

#include <stdexcept>

namespace rlbench::measure {
namespace {

class FakeRunner final : public suite::Runner {
 public:
  explicit FakeRunner(FakeSuite& suite)
      : suite_(&suite), number_(static_cast<int>(suite.seeds.size())) {
    auto& machine = *suite.machine;
    machine.most_alive = std::max(machine.most_alive, ++machine.alive);
  }
  FakeRunner(const FakeRunner&) = delete;
  FakeRunner& operator=(const FakeRunner&) = delete;
  FakeRunner(FakeRunner&&) = delete;
  FakeRunner& operator=(FakeRunner&&) = delete;
  ~FakeRunner() override { --suite_->machine->alive; }

  suite::Traits set_up(const model::Benchmark& /*benchmark*/) override {
    const auto& behaviour = suite_->behaviour;
    suite_->machine->set_ups += suite_->label;
    suite_->cores.clear();
    if (number_ == behaviour.skips_in) {
      throw suite::Skipped("no GPU");
    }
    if (behaviour.needs_the_port && suite_->machine->alive > 1) {
      throw suite::Failure("found its port in use", output());
    }
    return {.items = behaviour.items, .item_unit = behaviour.item_unit, .cold = behaviour.cold};
  }

  void begin(const suite::RoundRequest& request) override {
    const auto& behaviour = suite_->behaviour;
    if (number_ == behaviour.fails_in ||
        (behaviour.fails_from > 0 && number_ >= behaviour.fails_from) ||
        (request.sliced && behaviour.fails_when_sliced)) {
      throw suite::Failure("exited with status 1", output());
    }
    suite_->machine->rounds += suite_->label;
    sliced_ = request.sliced;
    began_ = suite_->machine->seconds;
    ran_ = 0;
    length_ = static_cast<double>(request.iterations) * behaviour.seconds_per_call *
              (1 + (number_ % 2 == 0 ? behaviour.noise : -behaviour.noise));
    length_ += std::exchange(first_, false) ? behaviour.first_call_seconds : 0;
  }

  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    auto& machine = *suite_->machine;
    if (!std::ranges::contains(machine.thawed, this)) {
      throw std::logic_error("a frozen runner would never answer");
    }
    if (machine.seconds >= machine.interrupt_at) {
      throw process::Interrupted();
    }
    const double left =
        std::max(0.0, length_ - (suite_->behaviour.spins ? machine.seconds - began_ : ran_));
    // The extra nanosecond makes up for the one that a time point rounds away.
    const double allowed =
        process::Seconds(deadline.time_since_epoch()).count() - machine.seconds + 1e-9;
    machine.seconds += std::min(left, allowed);
    ran_ += std::min(left, allowed);
    if (allowed < left) {
      return std::nullopt;
    }
    return model::Round{.seconds = machine.seconds - began_, .cpu_seconds = ran_, .slept = false};
  }

  [[nodiscard]] std::string thread_states() const {
    return sliced_ && suite_->behaviour.sleeps_when_sliced ? "S" : suite_->behaviour.threads;
  }

  [[nodiscard]] const process::Tree* tree() const override { return nullptr; }
  void confine(std::span<const int> cores) override { suite_->cores.assign_range(cores); }
  std::string output() override { return "last words"; }
  suite::Finished finish() override { return {}; }

 private:
  FakeSuite* suite_;
  int number_;
  bool first_ = true;
  bool sliced_ = false;
  double began_ = 0;
  double length_ = 0;
  double ran_ = 0;
};

}  // namespace

void FakeMachine::set_frozen(const suite::Runner& runner, bool frozen) {
  std::erase(thawed, &runner);
  if (!frozen) {
    thawed.push_back(&runner);
    most_thawed = std::max(most_thawed, thawed.size());
    switches += static_cast<int>(std::exchange(last_thawed, &runner) != &runner);
  }
}

std::vector<process::Task> FakeMachine::tasks_of(const suite::Runner& runner) const {
  std::vector<process::Task> tasks;
  for (const char state : dynamic_cast<const FakeRunner&>(runner).thread_states()) {
    tasks.push_back({.state = state});
  }
  return tasks;
}

std::unique_ptr<suite::Runner> FakeSuite::start(const model::Benchmark& /*benchmark*/,
                                                const suite::RunOptions& options) {
  seeds.push_back(options.seed);
  return std::make_unique<FakeRunner>(*this);
}

}  // namespace rlbench::measure
