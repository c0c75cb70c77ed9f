#include "lib/measure/side_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/stats/estimator.hpp"

namespace rlbench::measure {
namespace {

constexpr double sample_seconds = 0.001;
constexpr double fine_slice_seconds = 0.001;
constexpr double coarse_slice_seconds = 0.010;
// Shorter rounds count together toward a leak, which must outrun the allocator's steps.
constexpr double seconds_per_memory_sample = 0.002;
// A sliced round's threads and memory are looked at after this much of its time.
constexpr double seconds_per_slice_sample = 0.010;

}  // namespace

template <typename Action>
auto SideRunner::thawed(Action action) {
  const auto freeze = [this](suite::Runner* runner) {
    machine_->set_frozen(*runner, traits_.fork, true);
  };
  const std::unique_ptr<suite::Runner, decltype(freeze)> frozen_on_return(runner_.get(), freeze);
  machine_->set_frozen(*runner_, traits_.fork, false);
  return on_side(side_, action);
}

SideRunner::SideRunner(Side side, std::shared_ptr<suite::Runner> runner,
                       const suite::RunOptions& options, Machine& machine)
    : side_(side),
      runner_(std::move(runner)),
      options_(&options),
      machine_(&machine),
      traits_(on_side(side,
                      [&] {
                        machine.start_spending(&TimeSpent::start_ups);
                        runner_->await_start();
                        machine.start_spending(&TimeSpent::set_ups);
                        return runner_->set_up();
                      })),
      samples_{.items = traits_.items,
               .item_unit = traits_.item_unit,
               .process_per_round = traits_.process_per_round()} {
  machine.set_frozen(*runner_, traits_.fork, true);
  traits_.sliceable = traits_.sliceable && !options.assignment.gpu;
  // What the set-up needed only for a moment would hide the benchmark's own peak.
  for (const auto& task : tasks()) {
    if (task.thread == task.process) {
      machine.reset_peak(task);
    }
  }
  machine.start_spending(&TimeSpent::rounds);
}

model::Round SideRunner::run_unrecorded(std::int64_t iterations) {
  const bool first = first_call_;
  auto round = whole_round(iterations, watching_);
  if (first) {
    samples_.first_call_seconds =
        stats::net_seconds(round, threads_.parallel()) / static_cast<double>(iterations);
  }
  return round;
}

std::optional<std::int64_t> SideRunner::writes_if_alone() const {
  const auto tasks = this->tasks();
  return tasks.size() == 1 ? machine_->writes_of(tasks.front()) : std::nullopt;
}

void SideRunner::start_recording(std::int64_t iterations, double round_seconds) {
  rounds_per_memory_sample_ = static_cast<std::size_t>(
      std::clamp(std::ceil(seconds_per_memory_sample / round_seconds), 1.0, 4.0));
  recording_ = true;
  samples_.iterations = iterations;
  note_memory();
}

void SideRunner::run_round() {
  // The memory of a process that ends with its round can be read only during the round.
  const bool watched = samples_.rounds.size() < 2 || samples_.peak_bytes == 0;
  record(whole_round(samples_.iterations, traits_.process_per_round() && watched));
}

bool SideRunner::run_slice(bool fine) {
  const bool first_slice = !sliced_;
  if (first_slice) {
    thawed([&] { runner_->prepare(); });
  }
  auto& sliced = sliced_ ? *sliced_ : sliced_.emplace(*machine_, tasks());
  const double start = machine_->now();
  const auto round = thawed([&] {
    if (first_slice) {
      runner_->begin({.iterations = samples_.iterations, .recorded = true, .sliced = true});
    }
    auto ended = watch(start + (fine ? fine_slice_seconds : coarse_slice_seconds));
    sliced.add_slice(machine_->now() - start);
    if (!ended && sliced.seconds() > options_->timeout_seconds) {
      throw options_->timed_out("a round", runner_->output());
    }
    return ended;
  });
  if (round || sliced.seconds() >= sample_due_) {
    sample_due_ = round ? 0 : sliced.seconds() + seconds_per_slice_sample;
    const auto tasks = this->tasks();
    sliced.note_threads(*machine_, tasks);
    note_transient_peak(tasks);
  }
  if (round) {
    record(sliced.corrected(*round, fine));
    sliced_.reset();
  }
  return round.has_value();
}

model::SideSamples SideRunner::finish() {
  const auto tasks = this->tasks();
  samples_.peak_bytes = std::max(samples_.peak_bytes, machine_->memory_of(tasks).peak_bytes);
  machine_->start_spending(&TimeSpent::set_ups);
  machine_->set_frozen(*runner_, traits_.fork, false);
  auto finished = on_side(side_, [&] { return runner_->finish(); });
  samples_.peak_bytes =
      std::max(samples_.peak_bytes + traits_.fork.peak_correction_bytes, finished.peak_bytes);
  samples_.add_metadata(std::move(finished.metadata));
  return samples_;
}

void SideRunner::dismiss() {
  machine_->start_spending(&TimeSpent::start_ups);
  on_side(side_, [&] { runner_->dismiss(); });
}

model::Round SideRunner::whole_round(std::int64_t iterations, bool watched) {
  return thawed([&] {
    runner_->prepare();
    const bool first = std::exchange(first_call_, false);
    const double deadline = machine_->now() + options_->timeout_seconds;
    runner_->begin({.iterations = iterations, .want_digest = first, .recorded = recording_});
    auto round = watched ? watch(deadline) : runner_->await(process::time_at(deadline));
    if (!round) {
      throw options_->timed_out("a round", runner_->output());
    }
    if (first) {
      samples_.digest = round->digest;
    }
    if (watched) {
      threads_.add_work(tasks(), std::bind_front(&Machine::cpu_seconds_of, machine_));
      threads_.end_round();
    }
    round->on_gpu = options_->assignment.gpu.has_value();
    return *std::move(round);
  });
}

std::optional<model::Round> SideRunner::watch(double deadline) {
  const auto await_for = [&](double seconds) {
    return runner_->await(process::time_at(std::min(deadline, machine_->now() + seconds)));
  };
  do {
    if (auto round = await_for(sample_seconds)) {
      return round;
    }
    const auto tasks = this->tasks();
    // A worker that has just answered is idle, which says nothing about its round.
    if (auto round = std::ranges::contains(tasks, 'R', &process::Task::state) ? std::nullopt
                                                                              : await_for(0)) {
      return round;
    }
    threads_.add(tasks, sliced_.has_value());
    if (!sliced_) {
      threads_.add_work(tasks, std::bind_front(&Machine::cpu_seconds_of, machine_));
      note_transient_peak(tasks);
    }
  } while (machine_->now() < deadline);
  return std::nullopt;
}

void SideRunner::note_transient_peak(std::span<const process::Task> tasks) {
  // A sample is not atomic, and can catch a child as it starts, so a sum must last for two.
  const auto peak = machine_->memory_of(tasks).peak_bytes;
  samples_.peak_bytes =
      std::max(samples_.peak_bytes, std::min(peak, std::exchange(previous_peak_, peak)));
}

void SideRunner::record(const model::Round& round) {
  samples_.rounds.push_back(round);
  note_memory();
}

void SideRunner::note_memory() {
  if (traits_.process_per_round() || !watching_ ||
      samples_.rounds.size() % rounds_per_memory_sample_ != 0) {
    return;
  }
  const auto memory = machine_->memory_of(tasks());
  samples_.private_bytes.push_back(memory.private_bytes);
  samples_.peak_bytes = std::max(samples_.peak_bytes, memory.peak_bytes);
}

}  // namespace rlbench::measure
