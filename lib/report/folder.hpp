#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "lib/compare/comparison.hpp"
#include "lib/report/markdown.hpp"

namespace rlbench::report {

/// In the order of writing.
inline constexpr std::array output_names{"baseline.json", "contender.json", "metadata.json",
                                         "report.md", "comparison.json"};

inline constexpr auto set_aside_name = "comparison.earlier.json";

/// Renames an earlier run's comparison.json, so that `report` and `comment` do not take it for this
/// run's, and yet a mistyped command loses nothing.
void set_verdicts_aside(const std::filesystem::path& directory);

/// Makes `directory` if need be and writes each output file atomically. An earlier run's
/// verdicts are removed and the new comparison.json comes last, so a folder that has one is whole.
void write_folder(const std::filesystem::path& directory, const compare::Comparison& comparison,
                  const compare::Sides<std::string>& result_files, const Layout& layout = {});

}  // namespace rlbench::report
