#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/model/changed_code.hpp"
#include "lib/model/samples.hpp"

namespace rlbench::observe {

/// What its observed pair says of one benchmark.
struct Finding {
  /// Why the change may matter to it, as the end of a sentence that starts with "because". Nothing
  /// means that it cannot.
  std::optional<std::string> reason = "it was not observed";
  /// The changed functions that it runs, or else the other changes that reach it.
  std::vector<model::ChangedCode> changes;
  /// A rough figure that stands for both sides.
  model::SideSamples figure;
  /// For a command that is timed from outside: how long each side's first run took.
  Sides<double> first_run_seconds;
  /// Why each side skipped it, if all did.
  Sides<std::optional<model::FailureOrSkip>> skipped;
  /// Head ran it to its end; or a side was stopped for outlasting the timeout.
  bool worked = false;
  bool timed_out = false;
  /// Its sides write one file, so their processes must not exist together.
  bool collides = false;
  std::set<std::string> warnings;

  /// The first reason is kept.
  void add_reason(const std::string& why) { reason = reason.value_or(why); }
};

}  // namespace rlbench::observe
