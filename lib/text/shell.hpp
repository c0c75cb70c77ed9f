#pragma once

// Reading and writing the text of `sh`.

#include <string>
#include <string_view>
#include <vector>

namespace rlbench::text {

struct ShellWord {
  /// The word's part of the script, quotes included.
  std::string_view written;
  /// The word without its quotes. Variables are left as they are written.
  std::string value;
};

/// The words of each simple command of `script`, which must outlive them. Comments are left out.
[[nodiscard]] std::vector<std::vector<ShellWord>> shell_commands(std::string_view script);

/// `text` as one word of a shell command.
[[nodiscard]] std::string shell_word(std::string_view text);

}  // namespace rlbench::text
