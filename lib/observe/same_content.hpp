#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "lib/model/sides.hpp"

namespace rlbench::observe {

/// Whether two sides' bytes are equal, but for the places where each has its own of the two
/// `names`, which are of one length.
[[nodiscard]] bool same_bytes(const Sides<std::string_view>& bytes,
                              const Sides<std::string>& names);

/// As same_bytes, for two files and their permissions. Two paths that hold no file are equal too.
///
/// A build writes its folder's name into its products. In a program, that also changes the
/// debugging information and the build's id. These are not compared, since they do not run.
[[nodiscard]] bool same_content(const Sides<std::filesystem::path>& files,
                                const Sides<std::string>& names);

/// Whether the file is a compiled program or library.
[[nodiscard]] bool is_elf(const std::filesystem::path& file);

}  // namespace rlbench::observe
