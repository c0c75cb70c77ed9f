#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lib/report/runs.hpp"

namespace rlbench::html {

/// The report as one page that loads nothing. `runs` is not empty; `title` may be.
[[nodiscard]] std::string page(std::span<const report::Run> runs, std::string_view title);

}  // namespace rlbench::html
