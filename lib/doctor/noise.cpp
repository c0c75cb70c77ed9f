#include "lib/doctor/noise.hpp"

#include <fmt/format.h>

#include <random>

#include "lib/compare/estimator.hpp"
#include "lib/compare/pair.hpp"
#include "lib/compare/power.hpp"
#include "lib/error/error.hpp"
#include "lib/suite/native_suite.hpp"

namespace rlbench::doctor {
namespace {

constexpr std::size_t fewest_pairs = 3;
constexpr double reliably = 0.9;
constexpr int simulated_trials = 400;

Noise measure(const compare::Entrant& entrant, double seconds, const std::function<void()>& tick) {
  std::mt19937_64 random(std::random_device{}());
  compare::Knowledge knowledge;
  std::vector<double> log_ratios;
  std::vector<double> rounds;
  const auto start = process::Clock::now();
  while (log_ratios.size() < fewest_pairs || process::seconds_since(start) < seconds) {
    tick();
    const auto pair =
        compare::measure_pair({.base = entrant, .head = entrant}, {}, knowledge, random);
    log_ratios.push_back(compare::log_ratio(pair));
    for (const auto& round : pair.sides.base.rounds) {
      rounds.push_back(round.seconds);
    }
  }
  return {
      .work = entrant.benchmark.fullname,
      .pairs = log_ratios.size(),
      .seconds_per_round = compare::median(rounds),
      .seconds_per_pair = process::seconds_since(start) / static_cast<double>(log_ratios.size()),
      .deviation = compare::standard_deviation(log_ratios)};
}

}  // namespace

std::vector<Noise> measure_noise(const process::Command& worker, double seconds,
                                 progress::Progress& progress) {
  const auto suite = suite::native_suite(worker);
  const auto benchmarks = suite->list({});
  const auto start = process::Clock::now();
  std::vector<Noise> noises;
  progress.begin("Measuring noise");
  for (const auto& benchmark : benchmarks) {
    const auto tick = [&] {
      progress.update(std::min(1.0, process::seconds_since(start) / seconds), benchmark.fullname);
    };
    try {
      noises.push_back(measure({.suite = suite.get(), .benchmark = benchmark},
                               seconds / static_cast<double>(benchmarks.size()), tick));
    } catch (const compare::Dropout& dropout) {
      throw Error(fmt::format("cannot measure '{}': it {}", benchmark.fullname, dropout.what()),
                  "check this machine's limits on memory and threads (ulimit -a)");
    }
  }
  progress.finish("done");
  return noises;
}

Reach reach_of(const Noise& noise, double threshold_pct) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): equal noise, equal answer
  std::normal_distribution normal;
  const auto outcomes = [&](double loss_pct) {
    return compare::simulate(
        -loss_pct, [&] { return noise.deviation * normal(random); },
        {.threshold_pct = threshold_pct}, simulated_trials);
  };
  Reach reach;
  if (const auto unchanged = outcomes(0); unchanged.ok >= reliably) {
    reach.seconds_to_pass = unchanged.mean_pairs * noise.seconds_per_pair;
  }
  constexpr double step_pct = 0.5;
  for (int steps = 1; threshold_pct + (steps * step_pct) < 100; ++steps) {
    const double loss_pct = threshold_pct + (steps * step_pct);
    if (const auto slower = outcomes(loss_pct); slower.regression >= reliably) {
      reach.loss_pct = loss_pct;
      reach.seconds_to_flag = slower.mean_pairs * noise.seconds_per_pair;
      break;
    }
  }
  return reach;
}

}  // namespace rlbench::doctor
