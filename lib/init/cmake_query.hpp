#pragma once

// What CMake itself says of a project's programs, through its File API.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "lib/progress/progress.hpp"

namespace rlbench::init {

/// An executable target.
struct CmakeProgram {
  std::string name;
  /// Its sources, from the repository's root.
  std::vector<std::string> sources;
  /// The file that it makes: in the build folder, or else from the repository's root.
  std::filesystem::path file;
  bool in_build_folder = true;
};

/// Gives the programs of the project in the folder `top`, when it is configured with `flags`.
/// Throws an Error if it cannot be.
using AskCmake = std::function<std::vector<CmakeProgram>(const std::filesystem::path& top,
                                                         const std::vector<std::string>& flags)>;

/// Configures `checkout`/`top` in the new folder `build`, as a stage of `progress`.
[[nodiscard]] std::vector<CmakeProgram> query_cmake(const std::filesystem::path& checkout,
                                                    const std::filesystem::path& build,
                                                    const std::filesystem::path& top,
                                                    const std::vector<std::string>& flags,
                                                    progress::Progress& progress);

}  // namespace rlbench::init
