#include "apps/rlbench/report_flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "apps/rlbench/flags.hpp"
#include "lib/report/markdown_table.hpp"

namespace rlbench::cli {

void declare_layout(CLI::App& command, report::Layout& layout) {
  command.add_option("--title", layout.title, "Starts the Markdown report's first line")
      ->type_name("TEXT");
  command
      .add_option_function<std::vector<std::string>>(
          "--columns",
          [&layout](const std::vector<std::string>& names) {
            for (auto name : names) {
              std::ranges::replace(CLI::detail::trim(name), ' ', '_');
              name = CLI::detail::to_lower(name);
              check_choice("--columns", name, report::column_names());
              layout.columns.push_back(name);
            }
          },
          "The Markdown table's (default fullname,max,mean,ops,base_ops,change,memory)")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void declare_folders(CLI::App& command, std::vector<std::filesystem::path>& folders) {
  command.add_option("DIR", folders, "Output folders of compare, or folders that hold them")
      ->type_name("")
      ->required();
}

std::vector<std::string> typed_flags(const CLI::App& command,
                                     const std::vector<std::string>& except) {
  std::vector<std::string> words;
  for (const auto* option : command.get_options()) {
    const auto name = option->get_name();
    if (!option->nonpositional() || std::ranges::contains(except, name)) {
      continue;
    }
    for (const auto& value : option->results()) {
      const bool is_switch = option->get_expected_min() == 0;
      words.push_back(is_switch && value != "true" ? fmt::format("{}={}", name, value) : name);
      if (!is_switch) {
        words.push_back(value);
      }
    }
  }
  return words;
}

}  // namespace rlbench::cli
