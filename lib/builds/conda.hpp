#pragma once

#include <string_view>

#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"
#include "lib/process/command.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::builds {

struct Conda {
  /// The lease on the environment, whose path is its prefix.
  cache::CacheLease lease;
  process::Environment activated;
};

/// Activates on top of `outer` the conda environment that `yaml` describes, first making it if the
/// cache lacks it. The work is done by the copy of scripts/environment that is built in.
[[nodiscard]] Conda activate_conda(const cache::Cache& cache, std::string_view yaml,
                                   const process::Environment& outer, std::string_view label,
                                   progress::Progress& progress);

}  // namespace rlbench::builds
