#include "lib/measure/side_runner.hpp"

#include <algorithm>
#include <utility>

namespace rlbench::measure {
namespace {

constexpr double sample_seconds = 0.001;

}  // namespace

template <typename Action>
auto SideRunner::thawed(Action action) {
  const auto freeze = [this](suite::Runner* runner) { machine_->set_frozen(*runner, true); };
  const std::unique_ptr<suite::Runner, decltype(freeze)> frozen_on_return(runner_.get(), freeze);
  machine_->set_frozen(*runner_, false);
  try {
    return action();
  } catch (const suite::Failure& failure) {
    throw SideStopped(side_, failure);
  } catch (const suite::Skipped& skipped) {
    throw SideStopped(side_, skipped);
  }
}

SideRunner::SideRunner(Side side, std::unique_ptr<suite::Runner> runner,
                       const model::Benchmark& benchmark, const suite::RunOptions& options,
                       Machine& machine)
    : side_(side),
      runner_(std::move(runner)),
      options_(&options),
      machine_(&machine),
      traits_(thawed([&] { return runner_->set_up(benchmark); })),
      samples_{.items = traits_.items,
               .item_unit = traits_.item_unit,
               .process_per_round = traits_.process_per_round} {
  traits_.runs_while_frozen = traits_.runs_while_frozen || options.assignment.gpu;
}

void SideRunner::start_recording(std::int64_t iterations) {
  samples_.iterations = iterations;
  note_memory();
}

void SideRunner::run_round() {
  // The memory of a process that ends with its round can be read only during the round.
  record(whole_round(samples_.iterations, traits_.process_per_round && samples_.rounds.size() < 2));
}

bool SideRunner::run_slice(double seconds) {
  const bool first_slice = !sliced_;
  if (first_slice) {
    thawed([&] { runner_->prepare(); });
  }
  auto& sliced = sliced_ ? *sliced_ : sliced_.emplace(*machine_, *runner_);
  const auto round = thawed([&] {
    const double start = machine_->now();
    if (first_slice) {
      runner_->begin({.iterations = samples_.iterations, .sliced = true});
    }
    auto ended = watch(start + seconds);
    sliced.add_slice(machine_->now() - start);
    if (!ended && sliced.seconds() > options_->timeout_seconds) {
      throw options_->timed_out("a round", runner_->output());
    }
    return ended;
  });
  sliced.note_threads(*machine_, *runner_);
  if (round) {
    record(sliced.corrected(*round));
    sliced_.reset();
  }
  return round.has_value();
}

model::SideSamples SideRunner::finish() {
  auto finished = thawed([&] { return runner_->finish(); });
  samples_.peak_bytes = std::max(samples_.peak_bytes, finished.peak_bytes);
  samples_.metadata = std::move(finished.metadata);
  return samples_;
}

model::Round SideRunner::whole_round(std::int64_t iterations, bool watched) {
  return thawed([&] {
    runner_->prepare();
    const bool first = std::exchange(first_call_, false);
    const double deadline = machine_->now() + options_->timeout_seconds;
    runner_->begin({.iterations = iterations, .want_digest = first});
    auto round = watched ? watch(deadline) : runner_->await(process::time_at(deadline));
    if (!round) {
      throw options_->timed_out("a round", runner_->output());
    }
    if (first) {
      samples_.digest = round->digest;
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
    const auto tasks = machine_->tasks_of(*runner_);
    // A worker that has just answered is idle, which says nothing about its round.
    if (auto round = std::ranges::contains(tasks, 'R', &process::Task::state) ? std::nullopt
                                                                              : await_for(0)) {
      return round;
    }
    threads_.add(tasks, sliced_.has_value());
    // Between vfork and exec a child shows its parent's memory, so a sum must last two samples.
    const auto peak = machine_->memory_of(tasks).peak_bytes;
    samples_.peak_bytes =
        std::max(samples_.peak_bytes, std::min(peak, std::exchange(previous_peak_, peak)));
  } while (machine_->now() < deadline);
  return std::nullopt;
}

void SideRunner::record(const model::Round& round) {
  samples_.rounds.push_back(round);
  note_memory();
}

void SideRunner::note_memory() {
  if (!traits_.process_per_round) {
    const auto memory = machine_->memory_of(machine_->tasks_of(*runner_));
    samples_.private_bytes.push_back(memory.private_bytes);
    samples_.peak_bytes = std::max(samples_.peak_bytes, memory.peak_bytes);
  }
}

}  // namespace rlbench::measure
