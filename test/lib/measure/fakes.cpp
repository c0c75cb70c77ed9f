#include "test/lib/measure/fakes.hpp"

#include <stdexcept>

namespace rlbench::measure {
namespace {

class FakeRunner final : public suite::Runner {
 public:
  FakeRunner(FakeSuite& suite, std::span<const model::Benchmark> benchmarks,
             const suite::RunOptions& options)
      : suite_(&suite),
        seed_(options.seed),
        forks_(options.forks && suite.forks),
        benchmarks_(std::from_range, benchmarks),
        behaviour_(&suite.behaviour),
        number_(static_cast<int>(suite.seeds.size())),
        id_(suite.machine->bytes.size()) {
    auto& machine = *suite.machine;
    machine.bytes.push_back(10 << 20);
    machine.seconds += suite.start_seconds;
    machine.most_alive = std::max(machine.most_alive, ++machine.alive);
  }
  FakeRunner(const FakeRunner&) = delete;
  FakeRunner& operator=(const FakeRunner&) = delete;
  FakeRunner(FakeRunner&&) = delete;
  FakeRunner& operator=(FakeRunner&&) = delete;
  ~FakeRunner() override {
    --suite_->machine->alive;
    std::erase(suite_->machine->thawed, this);
  }

  void begin_set_up(std::size_t position) override {
    position_ = position;
    suite_->machine->set_ups_at_once += suite_->machine->setting_up++;
  }

  void dismiss() override {
    if (forks_ && suite_->fails_at_dismissal) {
      throw suite::Failure("still locked", output());
    }
  }

  suite::Traits set_up() override {
    const auto own = suite_->named.find(benchmarks_.at(position_).fullname);
    behaviour_ = own == suite_->named.end() ? behaviour_ : &own->second;
    const auto& behaviour = *behaviour_;
    first_ = true;
    calls_ = 0;
    suite_->machine->setting_up = 0;
    suite_->machine->bytes[id_] += behaviour.bytes;
    suite_->machine->set_ups += suite_->label;
    suite_->cores.clear();
    if (number_ == behaviour.skips_in) {
      throw suite::Skipped("no GPU");
    }
    if (behaviour.needs_the_port && suite_->machine->alive > 1) {
      throw suite::Failure("found its port in use", output());
    }
    return {
        .items = behaviour.items,
        .item_unit = behaviour.item_unit,
        .round = behaviour.cold ? suite::RoundKind::first_call : suite::RoundKind::repeated_calls,
        .fork = {.process = forks_ ? 1 : 0}};
  }

  void begin(const suite::RoundRequest& request) override {
    const auto& behaviour = *behaviour_;
    if (number_ == behaviour.fails_in || (behaviour.fails_in_forks && forks_) ||
        (behaviour.fails_with_seed > 0 && seed_ == behaviour.fails_with_seed) ||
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
    length_ *= 1 + (++rounds_ % 3 == 0 ? behaviour.jitter : 0);
    length_ += behaviour.stall_period > 0 && ++calls_ % behaviour.stall_period == 0
                   ? behaviour.stall_seconds
                   : 0;
    // Half of a wait goes by while the other side has its turns.
    length_ += behaviour.spin_seconds * (request.sliced ? 0.5 : 1);
    length_ += std::exchange(first_, false) ? behaviour.first_call_seconds : 0;
  }

  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    auto& machine = *suite_->machine;
    if (!std::ranges::contains(machine.thawed, this)) {
      throw std::logic_error("a frozen runner would never answer");
    }
    machine.most_thawed = std::max(machine.most_thawed, machine.thawed.size());
    if (machine.seconds >= machine.interrupt_at) {
      throw process::Interrupted();
    }
    const double left =
        std::max(0.0, length_ - (behaviour_->spins ? machine.seconds - began_ : ran_));
    // The extra nanosecond makes up for the one that a time point rounds away.
    const double allowed =
        process::Seconds(deadline.time_since_epoch()).count() - machine.seconds + 1e-9;
    machine.seconds += std::min(left, allowed);
    ran_ += std::min(left, allowed);
    if (allowed < left) {
      return std::nullopt;
    }
    return model::Round{
        .seconds = machine.seconds - began_,
        .cpu_seconds = ran_,
        .delay_seconds = behaviour_->hides_a_thread && !suite_->cores.empty() ? ran_ : 0,
        .slept = false};
  }

  [[nodiscard]] std::vector<process::Task> tasks() const {
    const auto id = static_cast<pid_t>(id_);
    std::vector<process::Task> tasks;
    for (const char state : sliced_ && behaviour_->sleeps_when_sliced ? "S" : behaviour_->threads) {
      tasks.push_back({.process = id, .group = id, .state = state});
    }
    return tasks;
  }

  [[nodiscard]] const process::Tree* tree() const override { return nullptr; }
  void confine(std::span<const int> cores) override { suite_->cores.assign_range(cores); }
  std::string output() override { return "last words"; }
  suite::Finished finish() override {
    suite_->machine->bytes[id_] -= behaviour_->bytes;
    return {};
  }

 private:
  FakeSuite* suite_;
  std::uint64_t seed_;
  bool forks_;
  std::vector<model::Benchmark> benchmarks_;
  const Behaviour* behaviour_;
  int number_;
  std::size_t id_;
  std::size_t position_ = 0;
  int calls_ = 0;
  int rounds_ = 0;
  bool first_ = true;
  bool sliced_ = false;
  double began_ = 0;
  double length_ = 0;
  double ran_ = 0;
};

}  // namespace

void FakeMachine::set_frozen(const suite::Runner& runner, const suite::Fork& /*fork*/,
                             bool frozen) {
  std::erase(thawed, &runner);
  if (!frozen) {
    thawed.push_back(&runner);
    switches += static_cast<int>(std::exchange(last_thawed, &runner) != &runner);
  }
}

std::vector<process::Task> FakeMachine::tasks_of(const suite::Runner& runner,
                                                 const suite::Fork& /*fork*/) const {
  return dynamic_cast<const FakeRunner&>(runner).tasks();
}

process::Memory FakeMachine::memory_of(std::span<const process::Task> tasks) const {
  process::Memory memory;
  memory.peak_bytes = memory.private_bytes =
      bytes.at(static_cast<std::size_t>(tasks.front().process));
  return memory;
}

std::unique_ptr<suite::Runner> FakeSuite::start(std::span<const model::Benchmark> benchmarks,
                                                const suite::RunOptions& options) {
  seeds.push_back(options.seed);
  return std::make_unique<FakeRunner>(*this, benchmarks, options);
}

}  // namespace rlbench::measure
