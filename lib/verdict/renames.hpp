#pragma once

#include <optional>
#include <span>
#include <string>

#include "lib/verdict/match.hpp"

namespace rlbench::verdict {

/// If several selected benchmarks were removed and several added: a warning that they may have been
/// renamed, with the alias that would join the most of them.
[[nodiscard]] std::optional<std::string> hint_at_aliases(std::span<const Match> matches);

}  // namespace rlbench::verdict
