#include "lib/suite/kinds/table.hpp"

#include <algorithm>
#include <ranges>

#include "lib/text/shell.hpp"

namespace rlbench::suite {
namespace {

/// Whether the script is one program, named by its path: the shell has nothing to do after it.
bool is_one_program(const std::string& script) {
  const auto commands = text::shell_commands(script);
  if (commands.size() != 1 || script.contains('`') || script.contains("$(")) {
    return false;
  }
  const auto first = commands.front().front().written;
  return script.starts_with(first) && first.contains('/') &&
         first.find_first_of("=<>") == std::string_view::npos;
}

}  // namespace

process::Command BuildContext::shell_command(const std::string& script) const {
  // In place of its shell the program is our child, whose scheduler statistics we read exactly.
  return {.arguments = process::shell_arguments((is_one_program(script) ? "exec " : "") + script),
          .directory = checkout,
          .environment = environment};
}

std::vector<std::string> kind_names() {
  return {std::from_range,
          kinds | std::views::transform([](const Kind* kind) { return std::string(kind->name); })};
}

const Kind& kind_of(const config::SuiteConfig& config) {
  return **std::ranges::find(kinds, config.kind, &Kind::name);
}

}  // namespace rlbench::suite
