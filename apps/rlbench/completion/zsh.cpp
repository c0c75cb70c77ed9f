#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>

#include "apps/rlbench/completion/grammar.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::completion {
namespace {

constexpr std::string_view ending = R"(
# Loaded from fpath, this file is the first call of _rlbench.
if [[ $funcstack[1] == _rlbench ]]; then
  _rlbench "$@"
else
  (($+functions[compdef])) || { autoload -Uz compinit && compinit -i }
  compdef _rlbench rlbench
fi
)";

/// ":MESSAGE:ACTION". The space keeps _arguments from adding words of its own to the action.
std::string value_of(const Value& value, std::string_view message) {
  auto text = fmt::format(":{}: ", text::escaped(message, "\\:"));
  if (!value.offers.empty()) {
    text += value.is_list ? "_rlbench_offer ," : "_rlbench_offer";
  }
  for (const auto& offer : value.offers) {
    text += ' ' + text::escaped(text::shell_word(offer), ":");
  }
  return text;
}

std::string specification_of(const Parameter& parameter) {
  const auto* repeats = parameter.repeats ? "*" : "";
  if (parameter.flag.empty()) {
    return repeats + value_of(parameter.value, parameter.description);
  }
  const auto description = text::escaped(parameter.description, "\\[]:");
  if (!parameter.takes_value) {
    return fmt::format("{}{}[{}]", repeats, parameter.flag, description);
  }
  return fmt::format("{}{}{}[{}]{}", repeats, parameter.flag,
                     parameter.flag.starts_with("--") ? '=' : '+', description,
                     value_of(parameter.value, parameter.value.label));
}

std::string zsh_case_of(const Command& command) {
  const auto item = [](const std::string& text) { return "\n        " + text::shell_word(text); };
  std::string subcommands;
  for (const auto& subcommand : command.subcommands) {
    subcommands += item(subcommand.name + ':' + subcommand.description);
  }
  std::string specifications;
  for (const auto* parameters : {&command.flags, &command.arguments}) {
    for (const auto& parameter : *parameters) {
      specifications += item(specification_of(parameter));
    }
  }
  return fmt::format("    {})\n      subcommands=({})\n      specs=({})\n      ;;\n",
                     text::shell_word(command.path), subcommands, specifications);
}

}  // namespace

std::string zsh_script(const Grammar& grammar) {
  std::string cases;
  for (const auto& command : grammar) {
    cases += zsh_case_of(command);
  }
  return fmt::format("{}\n_rlbench_grammar() {{\n  case $1 in\n{}  esac\n}}\n{}",
                     text::embedded_files().at("apps/rlbench/completion/complete.zsh"), cases,
                     ending);
}

}  // namespace rlbench::completion
