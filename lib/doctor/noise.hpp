#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/progress/progress.hpp"

namespace rlbench::doctor {

/// How pairs of identical processes differ on this machine, now.
struct Noise {
  std::string work;
  std::size_t pairs = 0;
  double seconds_per_round = 0;
  double seconds_per_pair = 0;
  /// What a comparison's first pair would take.
  double seconds_of_long_pair = 0;
  /// The standard deviation of a pair's log ratio.
  double deviation = 0;
};

/// Compares each reference benchmark with itself: three pairs, then more while time remains.
[[nodiscard]] std::vector<Noise> measure_noise(double seconds, progress::Progress& progress);

/// What a gate achieves in nine comparisons of ten; nothing where it does not.
struct DetectionLimits {
  /// How long unchanged code takes to pass.
  std::optional<double> seconds_to_pass;
  /// The smallest loss that is flagged, and how long that takes.
  std::optional<double> loss_pct;
  double seconds_to_flag = 0;
};

/// The limits for one benchmark, from running the decision rule on normal noise of that size.
[[nodiscard]] DetectionLimits detection_limits(const Noise& noise, double threshold_pct);

}  // namespace rlbench::doctor
