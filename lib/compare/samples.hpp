#pragma once

// Raw measurements: what verdicts are computed from, and what recordings hold.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/compare/comparison.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::compare {

/// One side of one pair.
struct SideSamples {
  /// Calls per round.
  std::int64_t iterations = 1;
  /// In run order. Round i of one side ran next to round i of the other.
  std::vector<suite::Round> rounds;
  std::optional<double> items;
  std::optional<std::string> item_unit;
  std::optional<std::string> digest;
  std::int64_t peak_bytes = 0;
  /// Private memory after the warm-up and after each round. Empty when each round is a process.
  std::vector<std::int64_t> private_bytes;
  suite::Findings findings;
};

/// One fresh process of each side. A side that did not take part has no rounds.
struct PairSamples {
  Sides<SideSamples> sides;
  /// Either side runs several threads at once, so both had all the cores.
  bool parallel = false;
  /// How many cores each side could use.
  int cores = 1;
  /// The sides took turns within rounds, and `seconds` is the time each was allowed to run.
  bool sliced = false;
};

}  // namespace rlbench::compare
