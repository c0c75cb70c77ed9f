#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "lib/files/descriptor.hpp"
#include "workloads/rlhf/digest.hpp"

namespace rlbench::rlhf {

/// Reads the lines of a file in UTF-8 or UTF-16, holding little more than one in memory.
class TextFile {
 public:
  /// Throws unless it is a regular file. Compressed files and other known formats are refused.
  explicit TextFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view encoding() const;

  /// Reads all of the file as it is now, without moving on from the current line.
  [[nodiscard]] Digest digest() const;

  /// In UTF-8, without a byte order mark or its LF, CRLF or CR. Valid until the next call. What was
  /// invalid in the file is invalid here.
  [[nodiscard]] std::optional<std::string_view> next_line();

  /// Of the line last returned, counting from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }

 private:
  enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

  /// Shorter than `size` only at the end of the file.
  [[nodiscard]] std::string read_at(std::size_t offset, std::size_t size) const;
  [[nodiscard]] bool read_more();
  [[nodiscard]] std::string_view count(std::string_view line);

  std::filesystem::path path_;
  files::Descriptor file_;
  Encoding encoding_ = Encoding::utf8;
  std::size_t offset_ = 0;  // In the file, of what is not yet in `text_`.
  std::string text_;
  std::size_t start_ = 0;  // In `text_`, of the next line.
  bool after_carriage_return_ = false;
  std::int64_t line_number_ = 0;
};

}  // namespace rlbench::rlhf
