// Replays recordings of unchanged code through today's estimator and decision rule, with losses
// added, and prints each benchmark's noise and power curve as a line of JSON.

#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/formats/recording.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/stats/simulation.hpp"

namespace rlbench {
namespace {

constexpr int trials = 2000;

void replay(const model::BenchmarkSamples& samples, const stats::RuleParameters& given) {
  const auto rule = stats::suited_to(samples, given);
  const auto log_ratios = stats::log_ratios(samples);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a replay is repeatable
  const auto draw = [&] { return log_ratios[random() % log_ratios.size()]; };
  auto curve = nlohmann::json::array();
  for (const double loss_pct : {0.0, 2.0, 3.0, 4.0, 4.5, 5.0, 5.5, 6.0, 7.0, 10.0}) {
    const auto outcomes = stats::simulate(-loss_pct, draw, rule, trials);
    curve.push_back({{"loss_pct", loss_pct},
                     {"regression", outcomes.regression},
                     {"improvement", outcomes.improvement},
                     {"ok", outcomes.ok},
                     {"inconclusive", outcomes.inconclusive},
                     {"mean_pairs", outcomes.mean_pairs}});
  }
  std::cout << nlohmann::json{{"fullname", samples.fullname},
                              {"in_passes", rule.in_passes},
                              {"pairs", log_ratios.size()},
                              {"sd_pct", 100 * stats::standard_deviation(log_ratios)},
                              {"curve", curve}}
            << '\n';
}

void run(std::span<char*> files) {
  std::map<std::string, model::BenchmarkSamples> recorded;
  for (const char* file : files) {
    if (file[0] == '-') {
      break;
    }
    for (const auto& pair : formats::read_recording(file)) {
      recorded[pair.fullname].fullname = pair.fullname;
      recorded[pair.fullname].pairs.push_back(pair.samples);
    }
  }
  // The benchmarks of a run share its allowance for false alarms.
  const stats::RuleParameters rule{.benchmarks = recorded.size()};
  std::erase_if(recorded, [](const auto& entry) { return entry.second.pairs.size() < 2; });
  if (recorded.empty()) {
    throw Error("there are no pairs to replay",
                "usage: rlbench-replay FILE..., with files from 'rlbench compare --record'");
  }
  for (const auto& [fullname, samples] : recorded) {
    replay(samples, rule);
  }
}

}  // namespace
}  // namespace rlbench

// NOLINTNEXTLINE(bugprone-exception-escape): only when there is no memory left to report an error
int main(int argc, char** argv) {
  try {
    rlbench::run(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    return 0;
  } catch (const rlbench::Error& error) {
    std::cerr << "error: " << error.what() << "\n  hint: " << error.hint() << '\n';
    return 2;
  }
}
