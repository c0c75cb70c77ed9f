#include "lib/observe/observed_side.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/stats/estimator.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {

ObservedSide::ObservedSide(Side side, std::span<const suite::BuiltBenchmark* const> benchmarks,
                           suite::RunOptions options)
    : side_(side), options_(std::move(options)) {
  options_.log = &log_;
  options_.variables["RLBENCH_OBSERVED"] = folder_.path() / "code.jsonl";
  const std::vector listed(std::from_range,
                           benchmarks | std::views::transform(&suite::BuiltBenchmark::benchmark));
  runner_ = benchmarks.front()->suite->start(listed, options_);
}

template <typename Step>
void ObservedSide::attempt(Step step) {
  try {
    if (!stopped()) {
      step();
    }
  } catch (const suite::Failure& failure) {
    observation_.stopped = failure.as_outcome();
  } catch (const suite::Skipped& skipped) {
    observation_.stopped = {.reason = skipped.what()};
  }
}

void ObservedSide::begin_set_up(std::size_t position) {
  observation_ = {};
  traits_ = {};
  is_first_round_ = true;
  if (!start_) {
    attempt([&] { runner_->await_start(); });
    start_ = std::make_shared<const Activity>(activity_of(log_.take(), take_code_trace()));
  }
  attempt([&] { runner_->begin_set_up(position); });
}

void ObservedSide::await_set_up() {
  attempt([&] { traits_ = runner_->set_up(); });
}

void ObservedSide::begin_round(std::int64_t iterations, bool is_timed) {
  is_timed_round_ = is_timed;
  observation_.samples.iterations = iterations;
  // A process that serves only this round must stay observed.
  const bool recorded = is_timed && !is_first_round_ && !traits_.process_per_round();
  attempt([&] {
    runner_->prepare();
    runner_->begin(
        {.iterations = iterations, .want_digest = is_first_round_, .recorded = recorded});
  });
}

double ObservedSide::await_round() {
  double seconds = 0;
  attempt([&] {
    auto round = runner_->await(process::after(options_.timeout_seconds));
    if (!round) {
      throw options_.timed_out("a round", runner_->output());
    }
    round->on_gpu = options_.assignment.gpu.has_value();
    seconds = round->wall_seconds.value_or(round->seconds);
    if (is_timed_round_) {
      observation_.samples.rounds.push_back(*round);
    } else if (!is_first_round_) {
      observation_.warm_up_seconds += stats::net_seconds(*round, false);
    }
    if (std::exchange(is_first_round_, false)) {
      observation_.samples.digest = round->digest;
      observation_.first_run_seconds =
          traits_.round == suite::RoundKind::whole_run ? stats::net_seconds(*round, false) : 0;
    }
  });
  return seconds;
}

std::vector<process::Task> ObservedSide::tasks() const {
  const auto* tree = runner_->tree();
  const pid_t fork = traits_.fork.process;
  return tree == nullptr ? std::vector<process::Task>()
                         : process::tasks_under(fork != 0 ? fork : tree->id());
}

bool ObservedSide::runs_one_thread() const {
  constexpr double most_cores = 1.1;
  return tasks().size() == 1 ||
         std::ranges::all_of(samples().rounds, [](const model::Round& round) {
           return round.cpu_seconds + round.delay_seconds < most_cores * round.seconds;
         });
}

void ObservedSide::begin_finish() {
  attempt([&] {
    observation_.samples.peak_bytes = process::memory_of(tasks()).peak_bytes;
    runner_->begin_finish();
  });
}

Observation ObservedSide::finish() {
  auto& samples = observation_.samples;
  samples.items = traits_.items;
  samples.item_unit = traits_.item_unit;
  samples.process_per_round = traits_.process_per_round();
  const pid_t fork = traits_.fork.process;
  const auto& stop = observation_.stopped;
  const bool skipped_early = stop && !stop->failed && is_first_round_;
  attempt([&] {
    auto finished = runner_->finish();
    samples.peak_bytes = std::max(samples.peak_bytes, finished.peak_bytes);
    samples.add_metadata(std::move(finished.metadata));
    if (fork == 0) {
      runner_->dismiss();
    }
  });
  usable_ = stopped() ? skipped_early && options_.forks : fork != 0;
  observation_.start = start_;
  observation_.own = activity_of(take_accesses(), take_code_trace(), *start_);
  return std::move(observation_);
}

bool ObservedSide::dismiss() {
  observation_ = {};
  attempt([&] { runner_->dismiss(); });
  return !stopped();
}

std::optional<CodeTrace> ObservedSide::take_code_trace() const {
  const auto& file = options_.variables.at("RLBENCH_OBSERVED");
  const auto lines = text::split(files::try_read(file).value_or(""), '\n');
  std::filesystem::remove(file);
  return lines.size() == 1 ? parse_code_trace(lines.front()) : std::nullopt;
}

/// What came before a fork's first access may have left something for later benchmarks too.
std::vector<process::Access> ObservedSide::take_accesses() {
  auto accesses = log_.take();
  const auto forked = std::ranges::find(accesses, traits_.fork.process, &process::Access::thread);
  for (auto access : std::span(accesses.begin(), forked)) {
    access.thread = 0;
    inherited_.insert(std::move(access));
  }
  accesses.erase(accesses.begin(), forked);
  accesses.append_range(inherited_);
  return accesses;
}

}  // namespace rlbench::observe
