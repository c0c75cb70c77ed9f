#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace rlbench::files {

/// Passes the file's bytes to `take`, a piece at a time. Returns the errno value of a failure, or
/// 0.
[[nodiscard]] int read_pieces(const std::filesystem::path& file,
                              const std::function<void(std::string_view)>& take);

/// The whole file. Throws an Error that names it.
[[nodiscard]] std::string read(const std::filesystem::path& file);

/// The whole file, or nothing when it cannot be read.
[[nodiscard]] std::optional<std::string> try_read(const std::filesystem::path& file);

/// Replaces `file`, so that a reader finds the old content or the new and never a part. After a
/// failure the old content stands. A device or a pipe is written to directly.
void write_atomically(const std::filesystem::path& file, std::string_view content);

/// Makes `directory` and its parents. Throws an Error unless it is then a writable directory.
void make_directories(const std::filesystem::path& directory);

/// Makes the folder that `file` goes in, and throws an Error now if it could not be written later.
void prepare_to_write(const std::filesystem::path& file);

/// Owns a new, empty directory inside `parent`.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  TemporaryDirectory(TemporaryDirectory&&) = delete;
  TemporaryDirectory& operator=(TemporaryDirectory&&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace rlbench::files
