#pragma once

#include <functional>
#include <string>

#include "lib/cache/cache.hpp"
#include "lib/commands/commands.hpp"

namespace rlbench::commands {

/// Writes the output folder, tells GitHub and prints the table; a folder that cannot be written
/// costs no verdict. `enrich`, if given, is slow work that only adds to the comparison.
void publish(model::Comparison& comparison, const Sides<std::string>& result_files,
             const CompareOptions& options, cache::Cache& cache, const Context& context,
             const std::function<void()>& enrich = {});

/// `rlbench compare` for two saved files.
[[nodiscard]] int compare_files(const CompareOptions& options, const Context& context);

}  // namespace rlbench::commands
