#include "lib/init/scan.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "lib/files/files.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

// Anything larger was generated.
constexpr std::uintmax_t most_bytes = 1U << 20U;

constexpr auto relevant_endings = std::to_array<std::string_view>(
    {".py", ".cc", ".cpp", ".cxx", ".cu", ".cmake", "CMakeLists.txt", "pyproject.toml", ".yml",
     ".yaml", "_test.go", "go.mod", "uv.lock", "asv.conf.json", "asv.conf.jsonc", ".xml"});
constexpr auto third_party_folders = std::to_array<std::string_view>(
    {"3rdparty", "_deps", "extern", "external", "node_modules", "site-packages", "third-party",
     "third_party", "thirdparty", "vendor"});
constexpr auto benchmark_folders =
    std::to_array<std::string_view>({"bench", "benches", "benchmark", "benchmarking", "benchmarks",
                                     "microbenchmarks", "perf", "performance"});
constexpr auto python_aside =
    std::to_array<std::string_view>({"conftest.py", "doc", "docs", "example", "examples",
                                     "setup.py", "test", "tests", "tutorials"});

bool shows_project_kind(const std::string& path) {
  return (path.contains("requirements") && path.ends_with(".txt")) ||
         std::ranges::any_of(relevant_endings, [&](auto ending) { return path.ends_with(ending); });
}

/// Where the repository has a copy of one of the libraries, whose own benchmarks do not count.
std::vector<std::string> copies_among(const std::vector<std::string>& paths) {
  std::vector<std::string> folders;
  for (const auto& path : paths) {
    for (const std::string_view header :
         {"/include/benchmark/benchmark.h", "/src/catch2/catch_all.cpp",
          "/lib/harness/include/rlbench/harness.hpp"}) {
      if (path.ends_with(header)) {
        folders.push_back(path.substr(0, path.size() - header.size() + 1));
      }
    }
  }
  return folders;
}

bool is_third_party(const std::string& path, const std::vector<std::string>& copies) {
  return std::ranges::any_of(copies, [&](const auto& copy) { return path.starts_with(copy); }) ||
         std::ranges::any_of(text::split(path, '/'), [](const std::string& name) {
           return std::ranges::contains(third_party_folders, name);
         });
}

std::string benchmark_folder_of(const std::string& file) {
  std::string folder;
  for (const auto& name : text::split(file, '/')) {
    folder += (folder.empty() ? "" : "/") + name;
    if (std::ranges::contains(benchmark_folders, name)) {
      break;
    }
  }
  return folder;
}

}  // namespace

ProjectScan scan_project(const fs::path& root, const std::vector<std::string>& paths) {
  const auto copies = copies_among(paths);
  ProjectScan found;
  for (const auto& path : paths) {
    const auto file = root / path;
    // The size of what is no regular file is the largest number.
    const bool is_lock = path.ends_with("uv.lock");
    if (std::error_code unreadable; !shows_project_kind(path) || is_third_party(path, copies) ||
                                    (!is_lock && fs::file_size(file, unreadable) > most_bytes)) {
      continue;
    }
    if (text::printable(path) == path) {
      found.files[path] = is_lock ? "" : files::try_read(file).value_or("");
    } else {
      ++found.unnameable;
    }
  }
  return found;
}

void DetectedConfig::install_from_apt(const std::string& package) {
  if (const std::vector<std::string> update{"sudo", "apt-get", "update"};
      !std::ranges::contains(installs, update)) {
    installs.push_back(update);
  }
  installs.push_back({"sudo", "apt-get", "install", "-y", package});
}

std::string as_argument(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

bool is_in_benchmark_folder(const std::string& file) { return benchmark_folder_of(file) != file; }

bool is_python_source(const std::string& file) {
  const auto is_aside = [](const std::string& name) {
    return name.starts_with("test_") || name.starts_with('.') ||
           std::ranges::contains(python_aside, name);
  };
  return file.ends_with(".py") && std::ranges::none_of(text::split(file, '/'), is_aside);
}

std::vector<std::string> benchmark_folders_of(const std::vector<std::string>& files) {
  std::set<std::string> folders;
  for (const auto& file : files) {
    folders.insert(benchmark_folder_of(file));
  }
  return {folders.begin(), folders.end()};
}

}  // namespace rlbench::init
