#pragma once

// What a path says about the packages that a user has installed.

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace rlbench::observe {

/// A file's folder of packages, such as site-packages, and its path from there.
struct InstalledPath {
  std::filesystem::path root;
  std::string rest;
};

[[nodiscard]] std::optional<InstalledPath> installed_path(const std::string& path);

/// Whether the path is among installed packages, or in a virtual or a conda environment.
[[nodiscard]] bool in_environment(std::filesystem::path path);

/// The files under `root` that pip has copied from a folder that `is_source` picks.
[[nodiscard]] std::set<std::string> installed_from(
    const std::filesystem::path& root, const std::function<bool(const std::string&)>& is_source);

}  // namespace rlbench::observe
