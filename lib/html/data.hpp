#pragma once

// What the page's script draws. Every figure comes with its text, in the other reports' wording.

#include <span>
#include <string>
#include <string_view>

#include "lib/report/runs.hpp"
#include "lib/report/wording.hpp"

namespace rlbench::html {

/// It holds none of the user's words.
[[nodiscard]] report::Statement worst_outcome(std::span<const report::Run> runs);

[[nodiscard]] std::string data_json(std::span<const report::Run> runs, std::string_view title);

}  // namespace rlbench::html
