#pragma once

#include <string>
#include <vector>

#include "lib/init/scan.hpp"

namespace rlbench::init {

/// A C++ library for benchmarks, and the kind of suite that a program which uses it is.
struct CmakeLibrary {
  std::string kind;
  std::string header;
  /// The library's names in target_link_libraries.
  std::vector<std::string> targets;
  /// A header that tests include too, and the macro that shows a source of it to have benchmarks.
  std::string wider_header;
  std::string macro;
};

/// Adds a suite for each CMake program that uses the library.
void detect_cmake_programs(const CmakeLibrary& library, const Files& files,
                           DetectedConfig& detected);

/// Whether any CMakeLists.txt calls find_package for `package`.
[[nodiscard]] bool finds_cmake_package(const Files& files, const std::string& package);

}  // namespace rlbench::init
