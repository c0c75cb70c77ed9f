#pragma once

// A machine whose clock moves only while a benchmark runs, and benchmarks that do as they are told.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/measure/machine.hpp"

namespace rlbench::measure {

/// How one side of a fake benchmark behaves.
struct Behaviour {
  double seconds_per_call = 0.01;
  /// Every second process is slower by this share, and the others faster.
  double noise = 0;
  /// Every third round is slower by this share.
  double jitter = 0;
  /// A second thread, which no sample meets, queues whenever it is confined to one core.
  bool hides_a_thread = false;
  /// The state of each of its threads during a round.
  std::string threads = "R";
  /// It waits for the wall clock in a loop, so that it gets on while it is frozen.
  bool spins = false;
  /// It sleeps only once it is sliced, which its unrecorded rounds cannot show.
  bool sleeps_when_sliced = false;
  bool fails_when_sliced = false;
  /// Its set-up fails while the other side has a process.
  bool needs_the_port = false;
  /// The first call in a process takes this much longer, and may be all of the benchmark.
  double first_call_seconds = 0;
  bool cold = false;
  /// The processes, counted from 1, from which on it fails, in which alone it does, or skips.
  int fails_from = 0;
  int fails_in = 0;
  int skips_in = 0;
  bool fails_in_forks = false;
  /// The seed under which it fails, whatever the process.
  std::uint64_t fails_with_seed = 0;
  /// A call this far into a process, and each such further, takes `stall_seconds` longer.
  int stall_period = 0;
  double stall_seconds = 0;
  /// This much of each call waits for the wall clock in a loop.
  double spin_seconds = 0;
  /// The memory that it holds from its set-up to its end.
  std::int64_t bytes = 0;
  std::optional<double> items;
  std::optional<std::string> item_unit;
};

class FakeMachine final : public Machine {
 public:
  FakeMachine() { random.seed(1); }

  [[nodiscard]] double now() const override { return seconds; }
  [[nodiscard]] std::vector<int> cores() const override { return {0, 1}; }
  bool was_resumed() override { return ++resume_checks == resumed_at_check; }
  void set_frozen(const suite::Runner& runner, const suite::Fork& fork, bool frozen) override;
  [[nodiscard]] std::vector<process::Task> tasks_of(const suite::Runner& runner,
                                                    const suite::Fork& fork) const override;
  [[nodiscard]] process::Memory memory_of(std::span<const process::Task> tasks) const override;
  void reset_peak(const process::Task& /*task*/) override {}
  [[nodiscard]] double cpu_seconds_of(const process::Task& /*task*/) const override { return 0; }
  [[nodiscard]] std::optional<std::int64_t> writes_of(
      const process::Task& /*task*/) const override {
    return writes;
  }

  /// How often every benchmark has written. Without a count, none is sliced finely.
  std::optional<std::int64_t> writes;
  double seconds = 0;
  int resume_checks = 0;
  int resumed_at_check = 0;
  /// The time at which waiting raises Interrupted.
  double interrupt_at = 1e9;
  /// The runners that are not frozen, and the most that there have been during a round.
  std::vector<const suite::Runner*> thawed;
  std::size_t most_thawed = 0;
  /// The runners that exist, and the most that there have been at once.
  int alive = 0;
  int most_alive = 0;
  /// The memory of each process, by its id.
  std::vector<std::int64_t> bytes;
  /// The label of each process that was set up, and of each round as it began.
  std::string set_ups;
  std::string rounds;
  /// The set-ups that are under way, and how often one began beside another.
  int setting_up = 0;
  int set_ups_at_once = 0;
  /// How often a runner was thawed after another.
  int switches = 0;
  const suite::Runner* last_thawed = nullptr;
};

/// One side of a suite. `label` stands for it in the machine's records.
class FakeSuite final : public suite::Suite {
 public:
  FakeSuite(FakeMachine& on, char letter, Behaviour how = {})
      : machine(&on), label(letter), behaviour(std::move(how)) {}

  std::vector<model::Benchmark> list(const suite::RunOptions& /*options*/) override {
    return {{.fullname = "work", .name = "work"}};
  }
  std::unique_ptr<suite::Runner> start(std::span<const model::Benchmark> benchmarks,
                                       const suite::RunOptions& options) override;

  [[nodiscard]] suite::BuiltBenchmark built() {
    return {.suite = this, .benchmark = list({}).front()};
  }

  /// Adds a benchmark that passes may serve.
  [[nodiscard]] suite::BuiltBenchmark add(const std::string& name, const Behaviour& how) {
    named[name] = how;
    return {.suite = this, .benchmark = {.fullname = name}, .may_fork = true};
  }

  FakeMachine* machine;
  char label;
  Behaviour behaviour;
  std::map<std::string, Behaviour> named;
  double start_seconds = 0;
  /// Whether its workers, which have listed their benchmarks as able to fork, can do so.
  bool forks = true;
  bool fails_at_dismissal = false;
  /// The seed of each process that was started, and the cores that the last was confined to.
  std::vector<std::uint64_t> seeds;
  std::vector<int> cores;
};

/// A fake machine with a benchmark on both sides, whose labels are 'b' and 'h'.
struct TwoSides {
  [[nodiscard]] suite::BuiltSides built() { return {.base = base.built(), .head = head.built()}; }

  FakeMachine machine;
  FakeSuite base{machine, 'b'};
  FakeSuite head{machine, 'h'};
};

}  // namespace rlbench::measure
