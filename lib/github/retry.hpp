#pragma once

#include <optional>

#include "lib/github/http.hpp"

namespace rlbench::github {

/// The seconds to wait before trying again, after `earlier_failures` of the same request; nothing
/// when the answer is final. `now` is in seconds since 1970.
[[nodiscard]] std::optional<double> retry_delay(const Response& response, int earlier_failures,
                                                double now);

}  // namespace rlbench::github
