#pragma once

// What a Python file defines, less its comments and its layout. lib/python/scripts/outline.py
// makes it, in the benchmarks' own Python, which alone is sure to know the file's syntax.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lib/process/command.hpp"

namespace rlbench::observe {

struct Definition {
  enum class Kind : std::uint8_t {
    function,
    type,
    /// An assignment that calls nothing.
    data,
    /// One name of an import.
    import,
    /// Anything else that runs as the module is loaded, a decorator that may register included.
    effect,
  };
  Kind kind = Kind::effect;
  /// The qualified name, which is unique in the file.
  std::string name;
  /// The position of the class or function that holds it, or -1.
  int parent = -1;
  /// The line to show, and the lines that its code may start on, from its first decorator on.
  int line = 0;
  int first_line = 0;
  int last_line = 0;
  /// Digests. The head is all of a statement, and the signature and decorators of a function.
  std::string head;
  std::string body;
  std::string docstring;
  /// The names by which other code can get at it.
  std::vector<std::string> binds;
  /// The global names and the attributes that it uses. Texts that could be names count too.
  std::vector<std::string> mentions;
  /// The mentions that it passes on whole, so that any of their attributes may be read.
  std::vector<std::string> whole;
  /// Names that it does not call: those in a function's annotations and marks, and the modules that
  /// it imports from.
  std::vector<std::string> values;
  /// The containers that calling it puts something in, as registering a plugin does.
  std::vector<std::string> fills;

  [[nodiscard]] bool uses(std::string_view other) const {
    return std::ranges::contains(mentions, other) || std::ranges::contains(values, other);
  }
};

struct Outline {
  /// The last part of the module's name.
  std::string module;
  std::string docstring;
  /// In the file's order.
  std::vector<Definition> definitions;
};

/// Makes the outlines of files, each once.
class Outliner {
 public:
  Outliner(std::string python, process::Environment environment);

  /// Outlines those of `files` that are new to it, on all the cores.
  void add(const std::set<std::filesystem::path>& files);

  /// Null if the file is missing or cannot be parsed, or was not added.
  [[nodiscard]] const Outline* find(const std::filesystem::path& file) const;

 private:
  std::string python_;
  process::Environment environment_;
  std::map<std::filesystem::path, std::optional<Outline>> outlines_;
};

}  // namespace rlbench::observe
