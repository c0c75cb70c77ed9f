#pragma once

#include <string>

#include "lib/github/context.hpp"
#include "lib/model/comparison.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::github {

/// Inside Actions, accepts every slowdown if the event's pull request has `label`. When the labels
/// cannot be read, the comparison gets a warning and the gate stands.
void accept_if_labelled(const Context& context, model::Comparison& comparison,
                        const std::string& label, progress::Progress& progress);

}  // namespace rlbench::github
