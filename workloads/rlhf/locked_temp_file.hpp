#pragma once

#include <filesystem>

#include "lib/files/descriptor.hpp"

namespace rlbench::rlhf {

/// A temporary file beside a target, which one thread or process at a time may write. The file
/// starts empty, is its own lock, and is deleted unless it is published.
class LockedTempFile {
 public:
  /// Waits until no other LockedTempFile exists for `target`. Deletes the temporary files that
  /// killed programs left in that folder, for targets with the same extension.
  explicit LockedTempFile(std::filesystem::path target);
  LockedTempFile(const LockedTempFile&) = delete;
  LockedTempFile& operator=(const LockedTempFile&) = delete;
  LockedTempFile(LockedTempFile&&) = delete;
  LockedTempFile& operator=(LockedTempFile&&) = delete;
  ~LockedTempFile();

  /// The temporary file, open for reading and writing.
  [[nodiscard]] const files::Descriptor& file() const { return file_; }

  /// Renames the file over the target, in one step. It does not wait for the disk, so after a power
  /// cut the target may be incomplete: readers must check it.
  void publish();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  files::Descriptor file_;
  bool published_ = false;
};

}  // namespace rlbench::rlhf
