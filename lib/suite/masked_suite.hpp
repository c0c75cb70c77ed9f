#pragma once

#include <memory>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// The one way by which a benchmark's words enter rlbench: `inner`, with the secrets masked in its
/// names, reasons, output and metadata. `given` is the environment that its processes get.
[[nodiscard]] std::unique_ptr<Suite> masked_suite(std::unique_ptr<Suite> inner,
                                                  const process::Environment& given);

}  // namespace rlbench::suite
