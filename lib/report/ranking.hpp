#pragma once

// The order in which reports show benchmarks.

#include <cstdint>
#include <span>
#include <vector>

#include "lib/report/markdown_table.hpp"

namespace rlbench::report {

/// The sections of a report, in the order of showing.
enum class Group : std::uint8_t { bad, improved, doubtful, folded };

[[nodiscard]] Group group_of(const Line& line);

/// Every benchmark of every run, starting with those that fail the gate.
[[nodiscard]] std::vector<Line> worst_first(std::span<const model::Run> runs);

}  // namespace rlbench::report
