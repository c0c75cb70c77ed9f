#pragma once

#include <memory>

#include "lib/suite/suite.hpp"
#include "lib/suite/worker.hpp"

namespace rlbench::suite {

/// Has a worker that has just been started set the benchmark up. `slow_start` goes in its Traits.
[[nodiscard]] std::unique_ptr<Runner> set_up(std::unique_ptr<Worker> worker,
                                             const Benchmark& benchmark,
                                             const Conditions& conditions, bool slow_start = false);

}  // namespace rlbench::suite
