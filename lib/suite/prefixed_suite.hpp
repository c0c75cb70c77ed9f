#pragma once

#include <memory>
#include <string>

#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// `inner`, with `prefix` in front of the fullname of each benchmark.
[[nodiscard]] std::unique_ptr<Suite> prefixed_suite(std::unique_ptr<Suite> inner,
                                                    std::string prefix);

}  // namespace rlbench::suite
