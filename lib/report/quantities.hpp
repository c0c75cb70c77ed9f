#pragma once

// Figures as people read them. One that is not finite becomes "-".

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace rlbench::report {

/// "126.4/s", "1.250k/s".
[[nodiscard]] std::string rate_text(double per_second);

/// "1.250k steps/s".
[[nodiscard]] std::string throughput_text(double per_second,
                                          const std::optional<std::string>& unit);

/// "7.912 ms".
[[nodiscard]] std::string time_text(double seconds);

/// "125.0 MiB".
[[nodiscard]] std::string bytes_text(std::int64_t bytes);

/// "-9.9%", "+0.0%".
[[nodiscard]] std::string change_text(double percent);

/// "[-11.8, -8.0]", in percent.
[[nodiscard]] std::string interval_text(const std::array<double, 2>& percent);

}  // namespace rlbench::report
