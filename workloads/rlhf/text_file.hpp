#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lib/files/descriptor.hpp"
#include "workloads/rlhf/digest.hpp"

namespace rlbench::rlhf {

/// Reads the lines of a file in UTF-8, UTF-16 or UTF-32, holding little more than one in memory.
class TextFile {
 public:
  /// Opens a regular file. Throws for any other, and for known formats that are not text.
  explicit TextFile(std::filesystem::path path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  TextFile(TextFile&&) = delete;
  TextFile& operator=(TextFile&&) = delete;
  ~TextFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The name of the file's encoding, which is empty until the first `next_line`.
  [[nodiscard]] std::string_view encoding() const;

  /// Hashes all of the file as it is now, without moving on from the current line.
  [[nodiscard]] Digest digest() const;

  /// Returns the next line in UTF-8, without a byte order mark or its LF, CRLF or CR. The view
  /// lasts until the next call. What was badly encoded in the file is invalid UTF-8 in the line.
  [[nodiscard]] std::optional<std::string_view> next_line();

  /// The number of the line last returned, counting from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }

 private:
  class Decoder;

  [[nodiscard]] bool read_more();
  [[nodiscard]] std::string_view finish_line(std::string_view line);

  std::filesystem::path path_;
  files::Descriptor file_;
  std::unique_ptr<Decoder> decoder_;
  std::string text_;
  std::size_t start_ = 0;  // Where the next line starts in `text_`.
  bool after_carriage_return_ = false;
  std::int64_t line_number_ = 0;
};

}  // namespace rlbench::rlhf
