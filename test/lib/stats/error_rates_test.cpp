// The decision rule's error rates, by seeded simulation.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <numbers>
#include <random>
#include <string>

#include "lib/stats/estimator.hpp"
#include "lib/stats/simulation.hpp"

namespace rlbench::stats {
namespace {

constexpr int trials = 10'000;

/// A pair's noise, with mean 0 and standard deviation `size`.
std::function<double()> noise(const std::string& shape, double size) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same draws on every run
  return [shape, size, random = std::mt19937_64(1)] mutable {
    if (shape == "skewed") {
      // Head alone meets the long delays: the worst case for false regressions.
      return size * (1 - std::exponential_distribution()(random));
    }
    const double normal = std::normal_distribution()(random);
    if (shape == "two modes") {
      // Each process lands in a slow mode one time in five, and stays there.
      std::bernoulli_distribution slow(0.2);
      const double base = slow(random) ? 1 : 0;
      const double head = slow(random) ? 1 : 0;
      return size * (base - head + (0.1 * normal)) / std::sqrt(0.33);
    }
    return size * normal;
  };
}

/// Normal noise of 2%, and processes that run at half speed with the given chance on each side.
std::function<double()> odd_processes(double on_base, double on_head) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same draws on every run
  return [=, random = std::mt19937_64(1)] mutable {
    const double base = std::bernoulli_distribution(on_base)(random) ? 1 : 0;
    const double head = std::bernoulli_distribution(on_head)(random) ? 1 : 0;
    return (std::numbers::ln2 * (base - head)) + std::normal_distribution(0.0, 0.02)(random);
  };
}

}  // namespace

TEST_CASE("passes keep the rule's error rates (large)") {
  const auto rates = [](double change_pct) {
    return simulate(change_pct, noise("normal", 0.02), {.benchmarks = 50, .in_passes = true},
                    trials);
  };
  CHECK(rates(0).ok > 0.999);
  CHECK(rates(-5).ok < 0.06);
  CHECK(rates(-7).regression > 0.99);
}

TEST_CASE("rare processes at half speed raise under one false alarm in a thousand (large)") {
  const auto [on_base, on_head] = GENERATE(
      table<double, double>({{0.02, 0.02}, {0.05, 0.05}, {0.1, 0.1}, {0, 0.01}, {0, 0.03}}));
  CAPTURE(on_base, on_head);
  const auto outcomes = simulate(0, odd_processes(on_base, on_head), {.benchmarks = 7}, trials);
  CHECK(outcomes.regression + outcomes.improvement < 0.001);
  CHECK(outcomes.ok > 0.8);
}

TEST_CASE(
    "rare processes at half speed do not hide a loss, and many on head alone are one (large)") {
  CHECK(simulate(-10, odd_processes(0.05, 0.05), {.benchmarks = 7}, trials).regression > 0.97);
  CHECK(simulate(0, odd_processes(0, 0.4), {.benchmarks = 7}, trials).regression > 0.85);
}

TEST_CASE("unchanged code passes, with under one false alarm in a thousand") {
  const std::string shape = GENERATE("normal", "skewed", "two modes");
  const double size = GENERATE(0.005, 0.02, 0.04);
  CAPTURE(shape, size);
  const auto outcomes = simulate(0, noise(shape, size), {.benchmarks = 7}, trials);
  CHECK(outcomes.regression + outcomes.improvement < 0.001);
  CHECK(outcomes.inconclusive < 0.01);
}

TEST_CASE("heavy noise makes unchanged code inconclusive rather than alarming (large)") {
  const std::string shape = GENERATE("normal", "skewed", "two modes");
  CAPTURE(shape);
  const auto outcomes = simulate(0, noise(shape, 0.2), {.benchmarks = 7}, trials);
  CHECK(outcomes.regression < 0.005);
  CHECK(outcomes.inconclusive > 0.3);
}

TEST_CASE("unchanged code is seldom left undecided with an estimate past the threshold (large)") {
  // docs/measuring.md states these bounds.
  const std::string shape = GENERATE("normal", "skewed", "two modes");
  const auto [size, bound] =
      GENERATE(table<double, double>({{0.04, 0.00005}, {0.1, 0.003}, {0.2, 0.07}}));
  const bool in_passes = GENERATE(false, true);
  CAPTURE(shape, size, in_passes);
  CHECK(simulate(0, noise(shape, size), {.benchmarks = 50, .in_passes = in_passes}, trials)
            .looked_worse < bound);
}

TEST_CASE("a large loss that noise leaves undecided still looks worse (large)") {
  const auto outcomes = simulate(-15, noise("normal", 0.3), {.benchmarks = 50}, trials);
  CHECK(outcomes.looked_worse > 0.2);
  CHECK(outcomes.regression + outcomes.looked_worse > 0.9);
}

TEST_CASE("a 1% gate keeps the rule's error rates (large)") {
  const auto rates = [](double change_pct) {
    return simulate(change_pct, noise("normal", 0.02),
                    {.threshold_pct = 1, .benchmarks = 20, .in_passes = true}, trials / 10);
  };
  CHECK(rates(0).ok > 0.99);
  CHECK(rates(-1).ok < 0.07);
  CHECK(rates(-2).regression > 0.95);
}

TEST_CASE("losses of 7% and 10% are flagged, and the interval covers them (large)") {
  const std::string shape = GENERATE("normal", "skewed", "two modes");
  const double size = GENERATE(0.005, 0.02);
  const double loss = GENERATE(7.0, 10.0);
  CAPTURE(shape, size, loss);
  const auto outcomes = simulate(-loss, noise(shape, size), {.benchmarks = 7}, trials);
  CHECK(outcomes.regression > 0.99);
  CHECK(outcomes.covered > 0.95);
}

TEST_CASE("a loss right at the threshold seldom passes (large)") {
  // Student's interval assumes symmetry; docs/measuring.md states both bounds.
  const auto [shape, bound] = GENERATE(
      table<std::string, double>({{"normal", 0.05}, {"two modes", 0.05}, {"skewed", 0.2}}));
  CAPTURE(shape);
  CHECK(simulate(-5, noise(shape, 0.02), {}, trials).ok < bound);
}

}  // namespace rlbench::stats
