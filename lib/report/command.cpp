#include "lib/report/command.hpp"

#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::report {

std::string command_for(const model::Comparison& comparison) {
  auto words = comparison.arguments;
  if (words.empty()) {  // The field is optional in comparison.json.
    for (const auto side : both_sides) {
      const auto& label = comparison.label[side];
      if (label != "work tree") {
        words.push_back(comparison.paired ? comparison.sha[side].value_or(label) : label);
      }
    }
  }
  std::string command = "rlbench compare";
  for (const auto& word : words) {
    command += ' ' + text::shell_word(text::printable(word));
  }
  return command;
}

}  // namespace rlbench::report
