#pragma once

#include <string>

#include "lib/compare/comparison.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::github {

/// Inside Actions, accepts every slowdown if the event's pull request has `label`. When the labels
/// cannot be read, the comparison gets a warning and the gate stands.
void accept_if_labelled(compare::Comparison& comparison, const std::string& label,
                        progress::Progress& progress);

}  // namespace rlbench::github
