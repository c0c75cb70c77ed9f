#pragma once

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/measure/probe.hpp"

namespace rlbench::measure {

/// How a benchmark's pairs are run, as its earlier pairs found out. Once true, a flag stays true.
struct PairSetup {
  std::optional<Plan> plan;
  /// The time of a call in the fastest unrecorded round, which was not sliced.
  Sides<double> seconds_per_call;
  /// The time of a command's very first run, which its observed pair has made.
  Sides<double> first_run_seconds;
  /// A side runs threads at once, so one core would starve it.
  bool parallel = false;
  bool threads_overlap = false;
  /// A side does something that a freeze does not stop.
  bool unsliceable = false;
  /// The sides' processes must not exist together.
  bool apart = false;
  /// What the user should know about the benchmark.
  std::set<std::string> warnings;
};

/// How much is to go into one pair.
struct Effort {
  bool is_long = true;
  /// No rounds are added past these seconds, and a first pair that would outlast them is short.
  double most_seconds = std::numeric_limits<double>::infinity();
  /// Rounds are added until their scatter leaves the pair this standard error, or until they have
  /// taken these seconds.
  double enough_error = 1;
  double enough_seconds = 0;
};

using SideRunners = std::vector<SideRunner>;

/// The steps of one pair, from the end of its set-up on, whoever started its processes.
class PairRounds {
 public:
  PairRounds(bool two_sides, bool in_pass, const Effort& effort, PairSetup& setup,
             Machine& machine);

  /// Probes the sides while there is no plan, and otherwise warms them up. They have all the
  /// cores, so that thread pools take their usual size.
  void probe_or_warm_up(SideRunners& runners);

  /// Makes the benchmark's plan, once all its sides have been probed.
  const Plan& plan();

  /// Fixes how the rounds are run, from what the set-up holds by now.
  void choose_method();
  [[nodiscard]] bool sliced() const { return pair_.sliced; }

  void record(SideRunners& runners);
  void finish(SideRunners& runners);

  /// Returns the pair, unless it showed its own method to be wrong.
  [[nodiscard]] std::optional<model::PairSamples> result();

 private:
  [[nodiscard]] bool wants_more(const SideRunners& runners, int done, double seconds) const;

  bool two_sides_;
  Effort effort_;
  /// The core that both sides are confined to, unless they are parallel.
  int core_ = 0;
  PairSetup* setup_;
  Machine* machine_;
  Sides<Pace> paces_;
  Plan plan_;
  model::PairSamples pair_;
};

}  // namespace rlbench::measure
