#pragma once

// The command line as a shell needs to know it, and the scripts that teach it to one.

#include <string>
#include <vector>

namespace rlbench::completion {

/// What may stand as a flag's value or as an argument.
struct Value {
  /// As the help shows it: "SECONDS".
  std::string label;
  /// Words to offer. Those in capitals stand for others: FILE, DIR, JSON (a .json file), REV.
  std::vector<std::string> offers;
  /// It holds several, with commas between.
  bool is_list = false;
};

struct Parameter {
  /// With its dashes; empty for an argument.
  std::string flag;
  std::string description;
  bool takes_value = true;
  bool repeats = false;
  Value value;
};

struct Subcommand {
  std::string name;
  std::string description;
};

struct Command {
  /// The words that lead to it: "rlbench history add".
  std::string path;
  std::vector<Subcommand> subcommands;
  std::vector<Parameter> flags;
  std::vector<Parameter> arguments;
};

/// The program itself and every subcommand, however deep.
using Grammar = std::vector<Command>;

[[nodiscard]] std::string bash_script(const Grammar& grammar);

/// It can be sourced, or saved as `_rlbench` in a folder of `fpath`.
[[nodiscard]] std::string zsh_script(const Grammar& grammar);

}  // namespace rlbench::completion
