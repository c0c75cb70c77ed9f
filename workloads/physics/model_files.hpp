#pragma once

#include <span>
#include <string_view>

namespace rlbench::physics {

struct ModelFile {
  const char* path;  ///< The path is relative to dm_control's suite folder.
  std::string_view text;
};

/// The MJCF files that cmake/Models.cmake embeds.
[[nodiscard]] std::span<const ModelFile> model_files();

}  // namespace rlbench::physics
