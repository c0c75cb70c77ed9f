#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>

#include "apps/rlbench/completion/grammar.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::completion {
namespace {

using text::shell_word;

/// In the form that _rlbench_offer takes.
std::string offers_of(const Parameter& parameter) {
  const auto& value = parameter.value;
  return shell_word(fmt::format("{}{}", value.is_list ? ", " : "", fmt::join(value.offers, " ")));
}

std::string bash_case_of(const Command& command) {
  std::vector<std::string> subcommands;
  std::vector<std::string> flags;
  std::vector<std::string> values;
  std::vector<std::string> arguments;
  std::string further = "''";
  subcommands.reserve(command.subcommands.size());
  for (const auto& subcommand : command.subcommands) {
    subcommands.push_back(subcommand.name);
  }
  for (const auto& flag : command.flags) {
    flags.push_back(flag.flag);
    if (flag.takes_value) {
      values.push_back(fmt::format("[{}]={}", shell_word(flag.flag), offers_of(flag)));
    }
  }
  for (const auto& argument : command.arguments) {
    arguments.push_back(offers_of(argument));
    further = argument.repeats ? arguments.back() : further;
  }
  return fmt::format(
      "    {})\n      subcommands={}\n      flags={}\n      values=({})\n"
      "      arguments=({}) further={}\n      ;;\n",
      shell_word(command.path), shell_word(fmt::to_string(fmt::join(subcommands, " "))),
      shell_word(fmt::to_string(fmt::join(flags, " "))), fmt::join(values, " "),
      fmt::join(arguments, " "), further);
}

}  // namespace

std::string bash_script(const Grammar& grammar) {
  std::string cases;
  for (const auto& command : grammar) {
    cases += bash_case_of(command);
  }
  return fmt::format("{}\n_rlbench_grammar() {{\n  case $1 in\n{}  esac\n}}\n",
                     text::embedded_files().at("apps/rlbench/completion/complete.sh"), cases);
}

}  // namespace rlbench::completion
