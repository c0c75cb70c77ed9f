#pragma once

namespace rlbench::stats {

/// The value that Student's t exceeds with probability `alpha`.
[[nodiscard]] double student_critical_value(double degrees_of_freedom, double alpha);

}  // namespace rlbench::stats
