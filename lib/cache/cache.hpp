#pragma once

// The folder in which builds, environments and results are kept between runs. In: the path of an
// entry. Out: a CacheLease, which keeps other runs from deleting the entry while it lives. Entries
// without a lease are evicted, the least recently used first, when the cache is over its limit.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cache/lease.hpp"
#include "lib/process/command.hpp"

namespace rlbench::cache {

/// The folders at the top of the cache.
namespace part {
inline constexpr std::string_view builds = "builds";
inline constexpr std::string_view environments = "envs";
inline constexpr std::string_view packages = "packages";
inline constexpr std::string_view ccache = "ccache";
inline constexpr std::string_view downloads = "downloads";
inline constexpr std::string_view submodules = "submodules";
inline constexpr std::string_view shared = "shared";
inline constexpr std::string_view launcher = "launcher";
inline constexpr std::string_view runs = "runs";
inline constexpr std::string_view scratch = "scratch";
inline constexpr std::array all{builds,     environments, packages, ccache, downloads,
                                submodules, shared,       launcher, runs,   scratch};
}  // namespace part

/// The folders of environments and packages hold some 100,000 files, so their sizes are noted in
/// this file. Whoever changes such a folder, or the others' shares of its hard links, deletes it.
inline constexpr std::string_view size_note = ".rlbench-size";

struct Usage {
  struct Part {
    /// The folder's name, one of part::all.
    std::string name;
    std::uintmax_t bytes = 0;
    std::size_t entries = 0;
  };

  std::vector<Part> parts;
  std::uintmax_t total_bytes = 0;
  std::uintmax_t limit_bytes = 0;
};

struct Removal {
  std::uintmax_t freed_bytes = 0;
  /// The entries that were left because a run is using them.
  std::vector<std::filesystem::path> in_use;
  /// What could not be deleted, such as another user's files.
  std::vector<std::filesystem::path> failed;
};

/// Builds, environments and results kept between runs. Any number of runs may share it.
class Cache {
 public:
  /// The cache at $RLBENCH_CACHE_DIR, else $XDG_CACHE_HOME/rlbench, else ~/.cache/rlbench, bounded
  /// by $RLBENCH_CACHE_LIMIT. This creates nothing.
  [[nodiscard]] static Cache open(
      const process::Environment& environment = process::current_environment());

  Cache(const std::filesystem::path& root, std::uintmax_t limit_bytes);

  /// The cache's absolute path.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::uintmax_t limit_bytes() const { return limit_bytes_; }

  /// A new, empty folder for results, which counts as in use while this object lives.
  [[nodiscard]] std::filesystem::path new_run_directory();

  [[nodiscard]] Usage usage() const;

  /// Deletes what killed runs left, then the least recently used entries until the cache is within
  /// its limit. Call it while this run's Builds are alive, so that they stay.
  Removal trim();

  /// Deletes the builds that no run has used since `time`.
  void evict_builds_unused_since(std::filesystem::file_time_type time);

  /// Deletes all that rlbench made and that is not in use; the folders of results only if asked.
  Removal clear(bool results_too);

 private:
  std::filesystem::path root_;
  std::uintmax_t limit_bytes_;
  std::vector<CacheLease> runs_;
};

}  // namespace rlbench::cache
