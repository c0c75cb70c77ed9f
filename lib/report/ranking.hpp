#pragma once

// The order in which reports show benchmarks.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lib/report/markdown_table.hpp"

namespace rlbench::report {

/// The sections of a report, in the order of showing.
enum class Group : std::uint8_t { bad, improved, doubtful, folded };

/// A report of more rows than this is shortened, so that it stays readable.
inline constexpr std::size_t many_rows = 20;

[[nodiscard]] Group group_of(const Line& line);

/// The folders and files that all the fullnames start with, if there are many lines. A report
/// shows them once.
[[nodiscard]] std::string shared_prefix(std::span<const Line> lines);

/// Every benchmark of every run, starting with those that fail the gate.
[[nodiscard]] std::vector<Line> worst_first(std::span<const model::Run> runs);

}  // namespace rlbench::report
