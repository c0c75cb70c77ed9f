#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/files/descriptor.hpp"

namespace rlbench::cache {

/// The file that is written last into a build or an environment. Until then it does not count.
inline constexpr std::string_view completion_mark = ".rlbench-complete";
/// The file that keeps an unfinished entry, and so its log, from being deleted as a leftover.
inline constexpr std::string_view failure_mark = ".rlbench-failed";

/// A lease on one folder of the cache, which is not evicted while the lease lives.
///
/// Two lock files lie beside the folder, and scripts/environment follows the same rules. The write
/// lock admits one run at a time to check, fill or delete the folder. The use lock is taken only
/// under the write lock, so it never blocks; every user shares it, and its time is the last use's.
class CacheLease {
 public:
  /// Waits for the write lock, interruptibly. The folder may not exist yet.
  [[nodiscard]] static CacheLease lock(const std::filesystem::path& folder);

  /// Takes the write lock if nobody holds it or uses the folder. This does not count as a use.
  [[nodiscard]] static std::optional<CacheLease> lock_if_idle(const std::filesystem::path& folder);

  /// As lock_if_idle, for a run that uses the entry, which is then among the last to be evicted.
  [[nodiscard]] static std::optional<CacheLease> use_if_idle(const std::filesystem::path& folder);

  /// The folders in `part` that have a write lock, which are the only ones that rlbench made.
  [[nodiscard]] static std::vector<std::filesystem::path> list(const std::filesystem::path& part);

  /// The folder and its lock files.
  [[nodiscard]] static std::vector<std::filesystem::path> paths(
      const std::filesystem::path& folder);

  [[nodiscard]] static std::filesystem::file_time_type last_use(
      const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  /// Under the write lock: whether no other lease exists.
  [[nodiscard]] bool alone() const;

  /// Under the write lock: deletes the folder and its lock files. False if something could not be.
  bool erase() noexcept;

  /// Releases the write lock, and keeps the lease.
  void unlock() { write_lock_.close(); }

 private:
  CacheLease(std::filesystem::path folder, files::Descriptor write_lock);

  std::filesystem::path folder_;
  files::Descriptor write_lock_;
  files::Descriptor use_;
};

/// Owns a new, empty folder in `part`. If the run is killed, a later trim deletes it.
class Scratch {
 public:
  explicit Scratch(const std::filesystem::path& part);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch() { lease_.erase(); }

  [[nodiscard]] const std::filesystem::path& path() const { return lease_.path(); }

 private:
  CacheLease lease_;
};

/// Creates a folder in `part` that is named after the time, and leases it.
[[nodiscard]] CacheLease lease_new_folder(const std::filesystem::path& part);

/// Deletes a folder, read-only ones inside it too, and follows no link. False if something remains.
bool remove_folder(const std::filesystem::path& folder) noexcept;

}  // namespace rlbench::cache
