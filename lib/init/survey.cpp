#include "lib/init/survey.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "lib/files/files.hpp"
#include "lib/progress/printable.hpp"
#include "lib/revision/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

// Anything larger was generated.
constexpr std::uintmax_t most_bytes = 1U << 20U;

constexpr auto telling_endings =
    std::to_array<std::string_view>({".py", ".cc", ".cpp", ".cxx", ".cu", ".cmake",
                                     "CMakeLists.txt", "pyproject.toml", ".yml", ".yaml"});
constexpr auto foreign_folders = std::to_array<std::string_view>(
    {"3rdparty", "_deps", "extern", "external", "node_modules", "site-packages", "third-party",
     "third_party", "thirdparty", "vendor"});
constexpr auto benchmark_folders =
    std::to_array<std::string_view>({"bench", "benches", "benchmark", "benchmarking", "benchmarks",
                                     "microbenchmarks", "perf", "performance"});

bool is_telling(const std::string& path) {
  return (path.contains("requirements") && path.ends_with(".txt")) ||
         std::ranges::any_of(telling_endings, [&](auto ending) { return path.ends_with(ending); });
}

/// Where the repository has a copy of one of the libraries, whose own benchmarks do not count.
std::vector<std::string> copies_among(const std::vector<std::string>& paths) {
  std::vector<std::string> folders;
  for (const auto& path : paths) {
    for (const std::string_view header :
         {"/include/benchmark/benchmark.h", "/lib/harness/include/rlbench/harness.hpp"}) {
      if (path.ends_with(header)) {
        folders.push_back(path.substr(0, path.size() - header.size() + 1));
      }
    }
  }
  return folders;
}

bool is_foreign(const std::string& path, const std::vector<std::string>& copies) {
  return std::ranges::any_of(copies, [&](const auto& copy) { return path.starts_with(copy); }) ||
         std::ranges::any_of(revision::split(path, '/'), [](const std::string& name) {
           return std::ranges::contains(foreign_folders, name);
         });
}

std::string home_of(const std::string& file) {
  std::string folder;
  for (const auto& name : revision::split(file, '/')) {
    folder += (folder.empty() ? "" : "/") + name;
    if (std::ranges::contains(benchmark_folders, name)) {
      break;
    }
  }
  return folder;
}

}  // namespace

Survey survey(const revision::Repository& repository) {
  const auto paths = revision::split(
      repository.git().output({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}),
      '\0');
  const auto copies = copies_among(paths);
  Survey found;
  for (const auto& path : paths) {
    const auto file = repository.root() / path;
    // The size of what is no regular file is the largest number.
    if (std::error_code unreadable; !is_telling(path) || is_foreign(path, copies) ||
                                    fs::file_size(file, unreadable) > most_bytes) {
      continue;
    }
    if (progress::printable(path) == path) {
      found.files[path] = files::try_read(file).value_or("");
    } else {
      ++found.unnameable;
    }
  }
  return found;
}

std::vector<std::string> homes_of(const std::vector<std::string>& files) {
  std::set<std::string> homes;
  for (const auto& file : files) {
    homes.insert(home_of(file));
  }
  return {homes.begin(), homes.end()};
}

}  // namespace rlbench::init
