#include "apps/rlbench/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ranges>
#include <string>

#include "lib/error/error.hpp"
#include "lib/progress/printable.hpp"
#include "lib/report/terminal.hpp"

namespace rlbench::cli {

void print(std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw os_error("write to standard output");
  }
}

void print_error(std::string_view message, std::string_view hint) {
  std::string text =
      report::style_for(STDERR_FILENO).colour ? "\x1b[1;31merror:\x1b[0m " : "error: ";
  for (const auto line : std::views::split(message, '\n')) {
    text += progress::printable(std::string_view(line)) + '\n';
  }
  if (!hint.empty()) {
    text += "  hint: " + progress::printable(hint) + '\n';
  }
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace rlbench::cli
