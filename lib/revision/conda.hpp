#pragma once

#include <string_view>

#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"
#include "lib/revision/cache.hpp"
#include "lib/revision/entry.hpp"

namespace rlbench::revision {

struct Conda {
  /// Its path is the environment's prefix.
  Entry entry;
  process::Environment activated;
};

/// Activates on top of `outer` the conda environment that `yaml` describes, first making it if the
/// cache lacks it. The work is done by the copy of scripts/environment that is built in.
[[nodiscard]] Conda activate_conda(const Cache& cache, std::string_view yaml,
                                   const process::Environment& outer, std::string_view label,
                                   progress::Progress& progress);

}  // namespace rlbench::revision
