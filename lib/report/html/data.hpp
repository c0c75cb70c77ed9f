#pragma once

// What the page's script draws. Every figure comes with its text, in the other reports' wording.

#include <span>
#include <string>
#include <string_view>

#include "lib/model/comparison.hpp"
#include "lib/report/messages.hpp"

namespace rlbench::report::html {

/// The worst of the runs' outcomes, which holds none of the user's words.
[[nodiscard]] StyledText worst_outcome(std::span<const model::Run> runs);

[[nodiscard]] std::string data_json(std::span<const model::Run> runs, std::string_view title);

}  // namespace rlbench::report::html
