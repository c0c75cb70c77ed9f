#pragma once

#include <map>
#include <string_view>

namespace rlbench::text {

/// The text of each file that the tool carries, by its path from the repository's root.
/// lib/CMakeLists.txt lists them.
[[nodiscard]] const std::map<std::string_view, std::string_view>& embedded_files();

}  // namespace rlbench::text
