#include "lib/doctor/noise.hpp"
#include "lib/process/secrets.hpp"

#include <fmt/format.h>

#include <random>

#include "lib/error/error.hpp"
#include "lib/measure/pair.hpp"
#include "lib/measure/side_runner.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/stats/simulation.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::doctor {
namespace {

constexpr std::size_t fewest_pairs = 3;
// About what a comparison spends on each pair that follows its long one.
constexpr double usual_pair_seconds = 0.25;
constexpr double reliably = 0.9;
constexpr int simulations = 400;

Noise noise_of(const suite::BuiltBenchmark& built, double seconds,
               const std::function<void()>& tick) {
  measure::Machine machine;
  measure::PairSetup setup;
  std::vector<double> log_ratios;
  std::vector<double> rounds;
  const double pair_seconds = std::min(usual_pair_seconds, seconds / fewest_pairs);
  const measure::Effort effort{.is_long = false,
                               .most_seconds = pair_seconds,
                               .enough_error = 0,
                               .enough_seconds = pair_seconds};
  const auto start = process::Clock::now();
  while (log_ratios.size() < fewest_pairs || process::seconds_since(start) < seconds) {
    tick();
    const auto pair = measure::measure_pair(
        {.base = built, .head = built}, {.seed = log_ratios.size() + 1}, setup, machine, effort);
    log_ratios.push_back(stats::log_ratio(pair));
    for (const auto& round : pair.sides.base.rounds) {
      rounds.push_back(round.seconds);
    }
  }
  return {
      .work = built.benchmark.fullname,
      .pairs = log_ratios.size(),
      .seconds_per_round = stats::median(rounds),
      .seconds_per_pair = process::seconds_since(start) / static_cast<double>(log_ratios.size()),
      .seconds_of_long_pair = setup.plan.value_or(measure::Plan()).seconds(true),
      .deviation = stats::standard_deviation(log_ratios)};
}

}  // namespace

std::vector<Noise> measure_noise(double seconds, progress::Progress& progress) {
  // The worker is a copy of this program.
  const auto program = std::filesystem::read_symlink("/proc/self/exe").string();
  const auto suite = suite::native_kind.open(
      {.run = text::shell_word(program) + " doctor --serve"},
      {.environment = process::without_secrets(process::current_environment())});
  const auto benchmarks = suite->list({});
  const auto start = process::Clock::now();
  std::vector<Noise> noises;
  progress.begin("Measuring noise");
  for (const auto& benchmark : benchmarks) {
    const auto tick = [&] {
      progress.update(std::min(1.0, process::seconds_since(start) / seconds), benchmark.fullname);
    };
    try {
      noises.push_back(noise_of({.suite = suite.get(), .benchmark = benchmark},
                                seconds / static_cast<double>(benchmarks.size()), tick));
    } catch (const measure::SideStopped& stop) {
      throw Error(fmt::format("cannot measure '{}': it {}", benchmark.fullname, stop.what()),
                  "check this machine's limits on memory and threads (ulimit -a)");
    }
  }
  progress.finish("done");
  return noises;
}

DetectionLimits detection_limits(const Noise& noise, double threshold_pct) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): equal noise, equal answer
  std::normal_distribution normal;
  const auto outcomes = [&](double loss_pct) {
    return stats::simulate(
        -loss_pct, [&] { return noise.deviation * normal(random); },
        {.threshold_pct = threshold_pct}, simulations);
  };
  const auto seconds_for = [&](double pairs) {
    return noise.seconds_of_long_pair + ((pairs - 1) * noise.seconds_per_pair);
  };
  DetectionLimits reach;
  if (const auto unchanged = outcomes(0); unchanged.ok >= reliably) {
    reach.seconds_to_pass = seconds_for(unchanged.mean_pairs);
  }
  constexpr double step_pct = 0.5;
  for (int steps = 1; threshold_pct + (steps * step_pct) < 100; ++steps) {
    const double loss_pct = threshold_pct + (steps * step_pct);
    if (const auto slower = outcomes(loss_pct); slower.regression >= reliably) {
      reach.loss_pct = loss_pct;
      reach.seconds_to_flag = seconds_for(slower.mean_pairs);
      break;
    }
  }
  return reach;
}

}  // namespace rlbench::doctor
