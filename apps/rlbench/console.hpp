#pragma once

#include <string_view>

namespace rlbench::cli {

/// Writes results to stdout. A reader that has left, as `head` does, is no error.
void print(std::string_view text);

/// Writes "error: ..." and its hint to stderr.
void print_error(std::string_view message, std::string_view hint = {});

}  // namespace rlbench::cli
