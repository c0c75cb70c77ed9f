#include "lib/measure/repeats.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "lib/stats/results.hpp"
#include "lib/text/text.hpp"

namespace rlbench::measure {
namespace {

// A result that a coin decides then passes for a changed one in 1 of 1000 comparisons.
constexpr int repetitions = 5;

/// Benchmarks of one side that a worker can serve under one seed.
struct Batch {
  suite::Suite* suite = nullptr;
  bool may_fork = false;
  std::vector<model::Benchmark> benchmarks;
  std::vector<std::pair<BenchmarkMeasurement*, const model::PairSamples*>> members;
};

/// Sets a benchmark up, calls it once and ends it. A worker that cannot serve another is let go.
std::optional<std::string> digest_of_a_call(std::unique_ptr<suite::Runner>& runner,
                                            std::size_t position,
                                            const suite::RunOptions& options) {
  runner->begin_set_up(position);
  const auto traits = runner->set_up();
  runner->prepare();
  runner->begin({.iterations = traits.batch, .want_digest = true});
  const auto round = runner->await(process::after(options.timeout_seconds));
  if (!round) {
    throw options.timed_out("a round", runner->output());
  }
  model::SideSamples samples{.digest = round->digest};
  samples.add_metadata(runner->finish().metadata);
  if (traits.fork.process == 0) {
    std::exchange(runner, nullptr)->dismiss();
  }
  return samples.digest;
}

void check_batch(const Batch& batch, Side side, suite::RunOptions options) {
  options.seed = batch.members.front().second->seed;
  options.forks = batch.may_fork;
  std::unique_ptr<suite::Runner> runner;
  const auto attempt = [&](auto step) {
    try {
      return step();
    } catch (const suite::Failure&) {
      runner.reset();
    } catch (const suite::Skipped&) {
      runner.reset();
    }
    return false;
  };
  for (std::size_t position = 0; position < batch.members.size(); ++position) {
    const auto* pair = batch.members[position].second;
    const auto gives_its_digest = [&] {
      runner = runner ? std::move(runner) : batch.suite->start(batch.benchmarks, options);
      return digest_of_a_call(runner, position, options) == pair->sides[side].digest;
    };
    int done = 0;
    while (done < repetitions && attempt(gives_its_digest)) {
      ++done;
    }
    batch.members[position].first->note_repeats(side, done == repetitions);
  }
  if (runner) {
    attempt([&] {
      runner->dismiss();
      return true;
    });
  }
}

}  // namespace

bool check_repeats(std::span<BenchmarkMeasurement> measurements, const suite::RunOptions& options,
                   progress::Progress& progress) {
  // A benchmark that may not fork has a batch of its own.
  std::map<std::tuple<Side, std::uint64_t, const void*>, Batch> batches;
  std::size_t count = 0;
  for (auto& each : measurements) {
    const auto* pair = stats::first_with_other_results(each.samples().pairs);
    count += pair != nullptr ? 1 : 0;
    for (const Side side : both_sides) {
      if (const auto& built = each.built()[side]; built && pair != nullptr) {
        const void* sharer = built->may_fork ? static_cast<const void*>(built->suite) : &each;
        auto& batch = batches[{side, pair->seed, sharer}];
        batch.suite = built->suite;
        batch.may_fork = built->may_fork;
        batch.benchmarks.push_back(built->benchmark);
        batch.members.emplace_back(&each, pair);
      }
    }
  }
  if (count == 0) {
    return true;
  }
  progress.begin("Repeating " + text::counted(count, "benchmark") + " whose results differ");
  try {
    for (const auto& [key, batch] : batches) {
      check_batch(batch, std::get<Side>(key), options);
    }
  } catch (const process::Interrupted&) {
    progress.finish("interrupted");
    return false;
  }
  progress.finish("done");
  return true;
}

}  // namespace rlbench::measure
