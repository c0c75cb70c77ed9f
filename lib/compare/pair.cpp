#include "lib/compare/pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "lib/compare/estimator.hpp"
#include "lib/compare/gate.hpp"
#include "lib/compare/run_plan.hpp"
#include "lib/process/tasks.hpp"

namespace rlbench::compare {
namespace {

constexpr double turn_seconds = 0.010;
// Rehearsals go on this long, for enough glances at the threads and a few tries at the speed.
constexpr double probe_seconds = 0.06;
// On average this many threads were ready to run: more than hand-overs between them explain.
constexpr double crowded = 1.25;

// A sliced round this much faster than a whole one got on while frozen, as a wait that spins does.
// That gives a half; the machine's own drift gives three quarters.
constexpr double too_fast = 0.62;

using Players = std::vector<Player>;

/// The fastest of a few rehearsals, after a first call that may load or compile things.
double probe_seconds_per_call(Player& player) {
  static_cast<void>(player.rehearse(1));
  double fastest = std::numeric_limits<double>::infinity();
  std::int64_t iterations = 1;
  const auto end = process::after(probe_seconds);
  for (bool settled = false; !settled;) {
    const auto round = player.rehearse(iterations);
    const double seconds = net_seconds(round, player.activity().parallel());
    fastest = std::min(fastest, seconds / static_cast<double>(iterations));
    constexpr std::int64_t most_iterations = 1'000'000'000;
    if (!player.traits().single_call && seconds < shortest_round_seconds / 2 &&
        iterations < most_iterations) {
      iterations *= 4;
    } else {
      settled = process::Clock::now() >= end;
    }
  }
  return fastest;
}

Plan probe(Players& players, Sides<double>& seconds_per_call) {
  if (const auto plan = plan_runs(players)) {
    return *plan;
  }
  for (auto& player : players) {
    seconds_per_call[player.side()] = probe_seconds_per_call(player);
  }
  if (players.size() == 1) {
    const double alone = seconds_per_call[players.front().side()];
    seconds_per_call = {.base = alone, .head = alone};
  }
  return make_plan(seconds_per_call, std::ranges::any_of(players, [](const Player& player) {
                     return player.traits().single_call;
                   }));
}

void warm_up(Player& player, const Plan& plan) {
  if (player.traits().process_per_round) {
    return;
  }
  // The first round is always one call, so that digests mean the same at every revision.
  const auto iterations = plan.iterations[player.side()];
  static_cast<void>(player.rehearse(1));
  for (int done = iterations == 1 ? 1 : 0; done < plan.warm_up_rounds; ++done) {
    static_cast<void>(player.rehearse(iterations));
  }
}

void learn(const Players& players, Knowledge& knowledge) {
  for (const auto& player : players) {
    const auto& activity = player.activity();
    const auto& pace = player.traits().pace;
    knowledge.parallel = knowledge.parallel || activity.parallel() || (pace && pace->threaded);
    knowledge.unsliceable =
        knowledge.unsliceable || activity.waits() || activity.escaped() || player.traits().offloads;
  }
}

/// One round of each player, in turns, starting with `first`.
void play_sliced(Players& players, std::size_t first) {
  std::array<bool, 2> ended{};
  for (std::size_t next = first; !ended[0] || !ended[1]; next = 1 - next) {
    ended.at(next) = ended.at(next) || players[next].take_turn(turn_seconds);
  }
}

/// Random ABBA and BAAB blocks, which cancel a steady drift and cannot fall in step with a cycle.
void play_blocks(Players& players, int rounds, bool sliced, std::mt19937_64& random) {
  std::size_t first = 0;
  for (int round = 0; round < rounds; ++round) {
    first = round % 2 == 0 ? random() % 2 : 1 - first;
    if (sliced) {
      play_sliced(players, first);
      continue;
    }
    for (std::size_t i = 0; i < players.size(); ++i) {
      players[(first + i) % players.size()].play();
    }
  }
}

/// Whether threads queued for the one core that the side was given.
bool starved(const SideSamples& side) {
  double ready = 0;
  double seconds = 0;
  for (const auto& round : side.rounds) {
    ready += round.cpu_seconds + round.delay_seconds;
    seconds += round.seconds;
  }
  return ready > crowded * seconds;
}

bool advanced_while_frozen(const SideSamples& side, bool parallel, double seconds_per_call) {
  const double whole = seconds_per_call * static_cast<double>(side.iterations);
  return std::ranges::all_of(side.rounds, [&](const suite::Round& round) {
    return net_seconds(round, parallel) < too_fast * whole;
  });
}

void learn(const PairSamples& pair, Side side, Knowledge& knowledge) {
  const auto& samples = pair.sides[side];
  if (!pair.sliced) {
    knowledge.parallel = knowledge.parallel || starved(samples);
  } else if (advanced_while_frozen(samples, pair.parallel, knowledge.seconds_per_call[side])) {
    knowledge.unsliceable = true;
  }
  if (std::ranges::any_of(samples.rounds, &suite::Round::cut_short)) {
    knowledge.warnings.insert(
        "it exits with processes still running, which are killed untimed; end it with `wait` to "
        "time them");
  }
}

/// Nothing when the pair showed its own method to be unfit.
std::optional<PairSamples> attempt(const Sides<std::optional<Entrant>>& entrants,
                                   const suite::Conditions& conditions, Knowledge& knowledge,
                                   std::mt19937_64& random) {
  auto order = both_sides;
  std::ranges::shuffle(order, random);
  Players players;
  for (const Side side : order) {
    if (const auto& entrant = entrants[side]) {
      players.emplace_back(side, *entrant, conditions);
      knowledge.unsliceable = knowledge.unsliceable || !entrant->may_slice;
    }
  }
  // Set-up and warm-up have all the cores, so that thread pools take their usual size.
  if (knowledge.plan) {
    for (auto& player : players) {
      warm_up(player, *knowledge.plan);
    }
  } else {
    knowledge.plan = probe(players, knowledge.seconds_per_call);
  }
  const Plan plan = *knowledge.plan;
  learn(players, knowledge);

  const auto cores = process::allowed_cores();
  PairSamples pair{.parallel = knowledge.parallel,
                   .cores = knowledge.parallel ? static_cast<int>(cores.size()) : 1,
                   .sliced = plan.long_rounds && !knowledge.unsliceable && players.size() == 2};
  const std::array core{cores.at(random() % cores.size())};
  for (auto& player : players) {
    if (!pair.parallel) {
      player.confine(core);
    }
    player.start_recording(plan.iterations[player.side()]);
  }
  try {
    play_blocks(players, plan.rounds, pair.sliced, random);
  } catch (const Dropout& dropout) {
    if (!pair.sliced) {
      throw;
    }
    // The two rounds overlap, so they may only have collided over a file or a port.
    knowledge.unsliceable = true;
    knowledge.warnings.insert(
        fmt::format("{} {} while the sides' rounds overlapped, so they were kept apart from then "
                    "on; if they share a file or a port, set slice = false",
                    name_of(dropout.side), dropout.what()));
    return std::nullopt;
  }

  learn(players, knowledge);
  for (auto& player : players) {
    pair.sides[player.side()] = player.finish();
    learn(pair, player.side(), knowledge);
  }
  const bool fit = pair.parallel == knowledge.parallel && !(pair.sliced && knowledge.unsliceable);
  return fit ? std::optional(std::move(pair)) : std::nullopt;
}

}  // namespace

PairSamples measure_pair(const Sides<std::optional<Entrant>>& entrants,
                         const suite::Conditions& conditions, Knowledge& knowledge,
                         std::mt19937_64& random) {
  // Each unfit method sets a flag for good, so only Ctrl-Z, whose pause a round may have been
  // charged with, makes this repeat more than twice.
  process::was_resumed();
  while (true) {
    auto pair = attempt(entrants, conditions, knowledge, random);
    if (!process::was_resumed() && pair) {
      return *std::move(pair);
    }
  }
}

}  // namespace rlbench::compare
