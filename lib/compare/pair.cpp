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
  std::int64_t iterations = player.traits().batch;
  static_cast<void>(player.rehearse(iterations));
  double fastest = std::numeric_limits<double>::infinity();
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

Plan probe(Players& players, double start_seconds, Sides<double>& seconds_per_call) {
  if (const auto plan = plan_runs(players)) {
    return *plan;
  }
  Sides<std::int64_t> batch;
  bool single_call = false;
  bool slow_start = false;
  for (auto& player : players) {
    batch[player.side()] = player.traits().batch;
    single_call = single_call || player.traits().single_call;
    slow_start = slow_start || player.traits().slow_start;
    seconds_per_call[player.side()] = probe_seconds_per_call(player);
  }
  if (players.size() == 1) {
    const double alone = seconds_per_call[players.front().side()];
    seconds_per_call = {.base = alone, .head = alone};
    batch.base = batch.head = players.front().traits().batch;
  }
  return make_plan(seconds_per_call, single_call, slow_start ? start_seconds : 0, batch);
}

void warm_up(Player& player, const Plan& plan) {
  if (player.traits().process_per_round) {
    return;
  }
  // The first round is always one call or batch, so that digests mean the same at every revision.
  const auto iterations = plan.iterations[player.side()];
  const auto batch = player.traits().batch;
  static_cast<void>(player.rehearse(batch));
  for (int done = iterations == batch ? 1 : 0; done < plan.warm_up_rounds; ++done) {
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
  knowledge.warnings.insert_range(samples.findings.warnings);
  if (std::ranges::any_of(samples.rounds, &suite::Round::cut_short)) {
    knowledge.warnings.insert(
        "it exits with processes still running, which are killed untimed; end it with `wait` to "
        "time them");
  }
}

/// Both sides load their code at once, and are then set up one after the other.
Players start(const Sides<std::optional<Entrant>>& entrants, const suite::Conditions& conditions,
              Knowledge& knowledge, std::mt19937_64& random) {
  auto order = both_sides;
  std::ranges::shuffle(order, random);
  Sides<suite::Launch> launches;
  for (const Side side : order) {
    if (const auto& entrant = entrants[side]; entrant && entrant->may_slice) {
      launches[side] = entrant->suite->launch(entrant->benchmark, conditions);
    }
  }
  Players players;
  for (const Side side : order) {
    if (const auto& entrant = entrants[side]) {
      players.emplace_back(side, *entrant, conditions, std::move(launches[side]));
      knowledge.unsliceable = knowledge.unsliceable || !entrant->may_slice;
    }
  }
  return players;
}

/// Nothing when the pair showed its own method to be unfit.
std::optional<PairSamples> attempt(const Sides<std::optional<Entrant>>& entrants,
                                   const suite::Conditions& conditions, Knowledge& knowledge,
                                   std::mt19937_64& random) {
  const auto began = process::Clock::now();
  auto players = start(entrants, conditions, knowledge, random);
  // Set-up and warm-up have all the cores, so that thread pools take their usual size.
  if (knowledge.plan) {
    for (auto& player : players) {
      warm_up(player, *knowledge.plan);
    }
  } else {
    knowledge.plan = probe(players, process::seconds_since(began), knowledge.seconds_per_call);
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
