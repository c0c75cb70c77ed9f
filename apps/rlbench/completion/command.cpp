// The grammar is read off the definitions that parse the command line. What a value completes to
// follows from its type name, or from an argument's name: FILE, DIR, REV, or choices as in a|b.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <utility>

#include "apps/rlbench/completion/grammar.hpp"
#include "apps/rlbench/flags.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/report/markdown_table.hpp"
#include "lib/text/text.hpp"

namespace rlbench::cli {
namespace {

using Texts = std::vector<std::string>;

constexpr std::array revision_names{"REV", "BASE", "HEAD", "GOOD", "BAD"};

/// The lists whose choices are too many for a type name.
Texts choices_of_list(const std::string& flag) {
  if (flag == "--fail-on") {
    return {std::from_range, std::views::keys(model::fail_on_fields)};
  }
  return flag == "--columns" ? report::column_names() : Texts{};
}

completion::Value value_of(const CLI::Option& option) {
  const auto type = option.get_type_name();
  // What follows a colon describes a check.
  completion::Value value{.label = type.substr(0, type.find(':')),
                          .offers = choices_of_list(option.get_name()),
                          .is_list = option.get_delimiter() == ','};
  if (value.label.empty()) {
    value.label = option.get_name();
  }
  // Files come first: zsh takes the start of a range off the word when it comes to revisions.
  if (option.get_positional() && option.get_description().contains(".json")) {
    value.offers.emplace_back("JSON");
  }
  for (const auto& word : text::split(value.label, '|')) {
    if (std::ranges::contains(revision_names, word)) {
      value.offers.emplace_back("REV");
    } else if (word == "FILE" || word == "DIR" || word == CLI::detail::to_lower(word)) {
      value.offers.push_back(word);
    }
  }
  return value;
}

void add_parameters(const CLI::Option& option, completion::Command& command) {
  completion::Parameter parameter{.description = option.get_description(),
                                  .takes_value = option.get_items_expected_max() > 0,
                                  .repeats = option.get_expected_max() > 1,
                                  .value = value_of(option)};
  if (option.get_positional()) {
    command.arguments.push_back(parameter);
  }
  for (const auto& [dashes, names] :
       {std::pair{"-", option.get_snames()}, std::pair{"--", option.get_lnames()}}) {
    for (const auto& name : names) {
      parameter.flag = dashes + name;
      command.flags.push_back(parameter);
    }
  }
}

/// What the help hides, by giving it no group, is left out.
completion::Grammar grammar_of(const CLI::App& program) {
  completion::Grammar grammar;
  std::vector<std::pair<const CLI::App*, std::string>> pending{{&program, program.get_name()}};
  while (!pending.empty()) {
    const auto [app, path] = pending.back();
    pending.pop_back();
    auto& command = grammar.emplace_back(completion::Command{.path = path});
    for (const auto* option : app->get_options()) {
      if (!option->get_group().empty()) {
        add_parameters(*option, command);
      }
    }
    for (const auto* subcommand : app->get_subcommands({})) {
      if (const auto& name = subcommand->get_name();
          !name.empty() && !subcommand->get_group().empty()) {
        command.subcommands.push_back({.name = name, .description = subcommand->get_description()});
        pending.emplace_back(subcommand, path + ' ').second += name;
      }
    }
  }
  return grammar;
}

}  // namespace

Action define_completion(CLI::App& command) {
  const auto shell = std::make_shared<std::string>();
  choice(
      command, "SHELL", "bash|zsh", [=](const auto& text) { *shell = text; },
      "The shell that will read the script")
      ->required();
  command.footer(
      "Examples:\n"
      "  source <(rlbench completion bash)    in ~/.bashrc\n"
      "  source <(rlbench completion zsh)     in ~/.zshrc");
  return [shell, program = command.get_parent()](const commands::Context& context) {
    const auto grammar = grammar_of(*program);
    context.print(*shell == "bash" ? completion::bash_script(grammar)
                                   : completion::zsh_script(grammar));
    return commands::exit_passed;
  };
}

}  // namespace rlbench::cli
