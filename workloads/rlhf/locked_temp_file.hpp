#pragma once

#include <filesystem>

#include "lib/files/descriptor.hpp"

namespace rlbench::rlhf {

/// The sole right, among all threads and processes, to write a file. The content goes to an empty
/// file beside it, which is also the lock, and which is deleted unless it is published.
class LockedTempFile {
 public:
  /// Waits for any other draft of `target` to end. Deletes the drafts that killed programs left in
  /// that folder, of files with the same extension.
  explicit LockedTempFile(std::filesystem::path target);
  LockedTempFile(const LockedTempFile&) = delete;
  LockedTempFile& operator=(const LockedTempFile&) = delete;
  LockedTempFile(LockedTempFile&&) = delete;
  LockedTempFile& operator=(LockedTempFile&&) = delete;
  ~LockedTempFile();

  /// Open for reading and writing.
  [[nodiscard]] const files::Descriptor& file() const { return file_; }

  /// Replaces the target in one step. It does not wait for the disk, so after a power cut the
  /// target may be incomplete: readers must check it.
  void publish();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  files::Descriptor file_;
  bool published_ = false;
};

}  // namespace rlbench::rlhf
