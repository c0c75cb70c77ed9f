#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/files/descriptor.hpp"

namespace rlbench::revision {

/// The file that is written last into a build or an environment. Until then it does not count.
inline constexpr std::string_view completion_mark = ".rlbench-complete";
/// The file that keeps an unfinished entry, and so its log, from being deleted as a leftover.
inline constexpr std::string_view failure_mark = ".rlbench-failed";

/// A claim on one folder of the cache, which is not evicted while the claim lives.
///
/// Two lock files lie beside the folder, and scripts/environment follows the same rules. The gate
/// admits one run at a time to check, fill or delete the folder. The use lock is taken only inside
/// the gate, so it never blocks; every user shares it, and its time is that of the last use.
class Entry {
 public:
  /// Waits for the gate, interruptibly, calling `on_wait` a few times a second. The folder may not
  /// exist yet.
  [[nodiscard]] static Entry enter(const std::filesystem::path& folder,
                                   const std::function<void()>& on_wait = {});

  /// Enters only if nobody is inside the gate or using the folder. This does not count as a use.
  [[nodiscard]] static std::optional<Entry> enter_if_idle(const std::filesystem::path& folder);

  /// The folders in `part` that have a gate, which are the only ones that rlbench made.
  [[nodiscard]] static std::vector<std::filesystem::path> list(const std::filesystem::path& part);

  /// The folder and its lock files.
  [[nodiscard]] static std::vector<std::filesystem::path> paths(
      const std::filesystem::path& folder);

  [[nodiscard]] static std::filesystem::file_time_type last_use(
      const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  /// Inside the gate: whether no other claim exists.
  [[nodiscard]] bool alone() const;

  /// Inside the gate: deletes the folder and its lock files. False if something could not be.
  bool erase() noexcept;

  /// Lets the next run in, and keeps the claim.
  void leave_gate() { gate_.close(); }

 private:
  Entry(std::filesystem::path folder, files::Descriptor gate);

  std::filesystem::path folder_;
  files::Descriptor gate_;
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
  ~Scratch() { entry_.erase(); }

  [[nodiscard]] const std::filesystem::path& path() const { return entry_.path(); }

 private:
  Entry entry_;
};

/// Creates a folder in `part` that is named after the time, and claims it.
[[nodiscard]] Entry make_unique_entry(const std::filesystem::path& part);

/// Deletes a folder, read-only ones inside it too, and follows no link. False if something remains.
bool remove_folder(const std::filesystem::path& folder) noexcept;

}  // namespace rlbench::revision
