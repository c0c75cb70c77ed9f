#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::suite {

/// The value of --benchmark_filter that selects only this benchmark.
[[nodiscard]] std::string filter_for(std::string_view name);

/// Tells names from what else a program prints. `listing` and `again` are two lists of the same
/// names, and `bare` is a list of none. Throws Failure if that cannot be done.
[[nodiscard]] std::vector<std::string> names_in(std::string_view listing, std::string_view bare,
                                                std::string_view again);

}  // namespace rlbench::suite
