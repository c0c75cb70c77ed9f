#pragma once

#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lib/process/tasks.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::measure {

/// Where the seconds of a run have gone.
struct TimeSpent {
  double builds = 0;
  /// Starting and ending processes, those that list the benchmarks included.
  double start_ups = 0;
  /// The observed pairs, with their starts.
  double observing = 0;
  /// The benchmarks' set-up and clean-up.
  double set_ups = 0;
  /// The rounds, warm-ups included.
  double rounds = 0;
};

/// The clock, the kernel and chance, as measuring uses them. Tests put a fake in its place.
class Machine {
 public:
  Machine() = default;
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  Machine(Machine&&) = delete;
  Machine& operator=(Machine&&) = delete;
  virtual ~Machine() = default;

  /// The time, in seconds from the steady clock's start.
  [[nodiscard]] virtual double now() const {
    return process::Seconds(process::Clock::now().time_since_epoch()).count();
  }

  /// Counts the time since the last call, and what follows as `part`; null is no part.
  void start_spending(double TimeSpent::* part) {
    const double seconds = now() - std::exchange(spending_since_, now());
    if (const auto ended = std::exchange(spending_on_, part)) {
      spent.*ended += seconds;
    }
  }

  /// The time that each part has had up to now.
  TimeSpent time_spent() {
    start_spending(spending_on_);
    return spent;
  }

  [[nodiscard]] virtual std::vector<int> cores() const { return process::allowed_cores(); }

  /// Whether rlbench was continued, as after Ctrl-Z, since the last call.
  virtual bool was_resumed() { return process::was_resumed(); }

  virtual void set_frozen(const suite::Runner& runner, const suite::Fork& fork, bool frozen) {
    if (fork.group != 0) {
      process::set_group_frozen(fork.group, frozen);
    } else if (const auto* tree = runner.tree()) {
      tree->set_frozen(frozen);
    }
  }

  /// Every thread of the runner's processes, or of its fork and those under that if it has one.
  /// The threads of the first process come first.
  [[nodiscard]] virtual std::vector<process::Task> tasks_of(const suite::Runner& runner,
                                                            const suite::Fork& fork) const {
    return runner.tree() == nullptr
               ? std::vector<process::Task>()
               : process::tasks_under(fork.process != 0 ? fork.process : runner.tree()->id());
  }

  [[nodiscard]] virtual process::Memory memory_of(std::span<const process::Task> tasks) const {
    return process::memory_of(tasks);
  }

  virtual void reset_peak(const process::Task& task) { process::reset_peak(task.process); }

  [[nodiscard]] virtual double cpu_seconds_of(const process::Task& task) const {
    return process::times_of(task.process, task.thread).running_seconds;
  }

  [[nodiscard]] virtual std::optional<std::int64_t> writes_of(const process::Task& task) const {
    return process::writes_of(task.process);
  }

  std::mt19937_64 random{std::random_device{}()};
  TimeSpent spent;

 private:
  double TimeSpent::* spending_on_ = nullptr;
  double spending_since_ = 0;
};

}  // namespace rlbench::measure
