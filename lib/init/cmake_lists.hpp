#pragma once

// What a project's CMakeLists.txt files say in plain words. No variable is expanded.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lib/init/cmake_calls.hpp"
#include "lib/init/scan.hpp"

namespace rlbench::init {

/// The calls of each folder's CMakeLists.txt; the root is "".
using Lists = std::map<std::filesystem::path, std::vector<CmakeCall>>;

[[nodiscard]] Lists lists_in(const Files& files);

/// Where a path that is written in `folder` leads.
[[nodiscard]] std::filesystem::path resolve(const std::filesystem::path& folder,
                                            std::string_view path);

/// The arguments of each call of `name` in `folder` that has any.
[[nodiscard]] std::vector<std::vector<std::string>> calls_of(const Lists& lists,
                                                             const std::filesystem::path& folder,
                                                             std::string_view name);

/// The folder to configure: that of the nearest project that no folder above it adds.
[[nodiscard]] std::filesystem::path top_of(const Lists& lists, const std::filesystem::path& folder);

/// The -D flags that switch on the benchmarks in `folder`.
[[nodiscard]] std::set<std::string> switches_for(const Lists& lists,
                                                 const std::filesystem::path& folder);

[[nodiscard]] bool finds_package(const Lists& lists, const std::string& package);

}  // namespace rlbench::init
