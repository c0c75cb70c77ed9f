#include "lib/report/command.hpp"

#include "lib/progress/printable.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::report {

std::string command_for(const compare::Comparison& comparison) {
  auto words = comparison.arguments;
  if (words.empty()) {  // The folder of an earlier release.
    for (const auto side : compare::both_sides) {
      const auto& label = comparison.label[side];
      if (label != "work tree") {
        words.push_back(comparison.paired ? comparison.sha[side].value_or(label) : label);
      }
    }
  }
  std::string command = "rlbench compare";
  for (const auto& word : words) {
    command += ' ' + revision::shell_word(progress::printable(word));
  }
  return command;
}

}  // namespace rlbench::report
