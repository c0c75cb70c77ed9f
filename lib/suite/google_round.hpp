#pragma once

#include "lib/results/results.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::suite::google {

/// The round of `calls` iterations at the pace that a run reported. Delay is known only for the
/// `whole` process, of which the loop is a part. `alone` is whether it had just one thread.
[[nodiscard]] Round round_of(const results::Saved& reported, double calls, const Round& whole,
                             bool alone);

}  // namespace rlbench::suite::google
