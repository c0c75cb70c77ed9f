#include "lib/suite/build_context.hpp"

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

process::Command with_arguments(process::Command command,
                                const std::vector<std::string>& arguments) {
  auto& script = command.arguments.back();
  if (const auto commands = text::shell_commands(script);
      !commands.empty() && !script.contains("$@")) {
    const auto last = commands.back().back().written;
    script.insert(static_cast<std::size_t>(last.data() - script.data()) + last.size(), " \"$@\"");
  }
  command.arguments.emplace_back(process::shell_program);
  command.arguments.append_range(arguments);
  return command;
}

}  // namespace rlbench::suite
