#pragma once

#include <span>

#include "lib/history/data.hpp"
#include "lib/json/fields.hpp"

namespace rlbench::history {

/// Adds to `addition` each benchmark of `run` against its last value in the `earlier` runs, which
/// are oldest first, and which other tools may have written.
void add_steps(const json::Ordered& run, std::span<const json::Ordered> earlier,
               Addition& addition);

}  // namespace rlbench::history
