#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lib/model/comparison.hpp"

namespace rlbench::report::html {

/// The report as one page that loads nothing. `runs` is not empty; `title` may be.
[[nodiscard]] std::string page(std::span<const model::Run> runs, std::string_view title);

}  // namespace rlbench::report::html
