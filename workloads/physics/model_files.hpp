#pragma once

#include <span>
#include <string_view>

namespace rlbench::physics {

struct ModelFile {
  const char* path;  ///< Such as "cheetah.xml" for dm_control's, or "gymnasium/hopper.xml".
  std::string_view text;
};

/// The MJCF files that cmake/Models.cmake embeds.
[[nodiscard]] std::span<const ModelFile> model_files();

}  // namespace rlbench::physics
