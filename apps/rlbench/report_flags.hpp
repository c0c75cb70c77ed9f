#pragma once

// Flags that shape a report.

#include <filesystem>
#include <string>
#include <vector>

#include "apps/rlbench/subcommands.hpp"
#include "lib/report/markdown.hpp"

namespace rlbench::cli {

/// --title and --columns.
void declare_layout(CLI::App& command, report::Layout& layout);

void declare_folders(CLI::App& command, std::vector<std::filesystem::path>& folders);

/// The flags that a parsed command was given, as words to give it again.
[[nodiscard]] std::vector<std::string> typed_flags(const CLI::App& command,
                                                   const std::vector<std::string>& except);

}  // namespace rlbench::cli
