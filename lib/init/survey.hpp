#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/revision/repository.hpp"

namespace rlbench::init {

/// Content by path from the repository's root.
using Files = std::map<std::string, std::string>;

struct Survey {
  /// The files that can show what kind of project it is, less other projects' code.
  Files files;
  /// How many more were left out because a configuration could not hold their names.
  std::size_t unnameable = 0;
};

/// Reads the work tree's files that git does not ignore.
[[nodiscard]] Survey survey(const revision::Repository& repository);

/// For each file, its outermost folder that is named for benchmarks, or else itself; no two alike.
[[nodiscard]] std::vector<std::string> homes_of(const std::vector<std::string>& files);

}  // namespace rlbench::init
