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
  /// In passes, the plan that takes its place once a pair has shown nothing unusual.
  std::optional<Plan> later_plan;
  /// In passes, the long plan while it is put off, so that a budget first learns what all cost.
  std::optional<Plan> postponed_plan;
  /// The time of a call in the fastest unrecorded round, which was not sliced.
  Sides<double> seconds_per_call;
  /// A side runs threads at once, so one core would starve it.
  bool parallel = false;
  /// A side does something that a freeze does not stop.
  bool unsliceable = false;
  /// The sides' processes must not exist together.
  bool apart = false;
  /// What the user should know about the benchmark.
  std::set<std::string> warnings;

  /// About how long the rounds of a pair take under `some_plan`.
  [[nodiscard]] double seconds_under(const Plan& some_plan) const {
    return some_plan.rounds *
           ((seconds_per_call.base * static_cast<double>(some_plan.iterations.base)) +
            (seconds_per_call.head * static_cast<double>(some_plan.iterations.head)));
  }
};

/// The time that a benchmark's turn in a pass may have.
struct TurnSeconds {
  /// Its rounds may take this long if that makes the pair more exact.
  double spare = 0;
  /// Its share of a budget. No rounds are added past it, and a long first pair that would not fit
  /// is put off.
  double most = std::numeric_limits<double>::infinity();
};

using SideRunners = std::vector<SideRunner>;

/// The steps of one pair, from the end of its set-up on, whoever started its processes.
class PairRounds {
 public:
  PairRounds(bool two_sides, bool in_pass, PairSetup& setup, Machine& machine);

  /// Probes the sides while there is no plan, and otherwise warms them up. They have all the cores,
  /// so that thread pools take their usual size.
  void probe_or_warm_up(SideRunners& runners);
  [[nodiscard]] const Sides<Probe>& probes() const { return probes_; }

  /// Fixes how the rounds are run, from what the set-up holds by now.
  void choose_method();
  [[nodiscard]] bool sliced() const { return pair_.sliced; }

  /// `seconds` bears on a pair that may have more rounds than its plan's least.
  void record(SideRunners& runners, const TurnSeconds& seconds = {});
  void finish(SideRunners& runners);

  /// Returns the pair, unless it showed its own method to be wrong.
  [[nodiscard]] std::optional<model::PairSamples> result();

 private:
  bool two_sides_;
  /// The core that both sides are confined to, unless they are parallel.
  int core_ = 0;
  PairSetup* setup_;
  Machine* machine_;
  Sides<Probe> probes_;
  Plan plan_;
  model::PairSamples pair_;
};

}  // namespace rlbench::measure
