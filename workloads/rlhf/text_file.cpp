#include "workloads/rlhf/text_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <iterator>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::rlhf {
namespace {

using namespace std::string_view_literals;
namespace utf = boost::nowide::utf;

// Stays in a core's cache, and below the size at which malloc maps fresh pages.
constexpr std::size_t chunk_size = 64UZ * 1024;

constexpr char never_in_utf8 = '\xFF';

struct OtherFormat {
  std::string_view signature;
  std::string_view name;
  std::string_view hint;
};

constexpr std::array other_formats = std::to_array<OtherFormat>({
    {.signature = "\x1F\x8B", .name = "compressed", .hint = "unpack it with gunzip"},
    {.signature = "\x28\xB5\x2F\xFD", .name = "compressed", .hint = "unpack it with unzstd"},
    {.signature = "\xFD\x37zXZ", .name = "compressed", .hint = "unpack it with unxz"},
    {.signature = "BZh", .name = "compressed", .hint = "unpack it with bunzip2"},
    {.signature = "PK\x03\x04", .name = "a zip archive", .hint = "unpack it with unzip"},
    {.signature = "PAR1", .name = "a Parquet file", .hint = "export it as JSON Lines"},
    {.signature = "\xFF\xFE\0\0"sv, .name = "in UTF-32", .hint = "save it as UTF-8"},
    {.signature = "\0\0\xFE\xFF"sv, .name = "in UTF-32", .hint = "save it as UTF-8"},
    {.signature = "version https://git-lfs",
     .name = "a Git LFS pointer",
     .hint = "fetch the data with: git lfs pull"},
});

/// Returns the number of bytes used, which leaves out a character that the next chunk completes.
std::size_t append_utf16(std::string_view bytes, bool big_endian, std::string& text) {
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const unsigned high = static_cast<unsigned char>(bytes[(2 * unit) + (big_endian ? 0 : 1)]);
    const unsigned low = static_cast<unsigned char>(bytes[(2 * unit) + (big_endian ? 1 : 0)]);
    units[unit] = static_cast<char16_t>((high << 8U) | low);
  }
  for (auto next = units.begin(); next != units.end();) {
    const utf::code_point character = utf::utf_traits<char16_t>::decode(next, units.end());
    if (character == utf::incomplete && bytes.size() == chunk_size) {
      return bytes.size() - 2;
    }
    if (character == utf::incomplete || character == utf::illegal) {
      text += never_in_utf8;
    } else {
      utf::utf_traits<char>::encode(character, std::back_inserter(text));
    }
  }
  text.append(bytes.size() % 2, never_in_utf8);
  return bytes.size();
}

}  // namespace

TextFile::TextFile(std::filesystem::path path)
    // Without O_NONBLOCK, opening a named pipe would wait for its writer.
    : path_(std::move(path)), file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0) {
    const int cause = errno;
    throw os_error(fmt::format("read '{}'", path_.string()), cause);
  }
  if (!S_ISREG(status.st_mode)) {
    throw Error(fmt::format("'{}' is not a regular file", path_.string()),
                "name one JSON Lines file; save a pipe's content first, since it is read twice");
  }
  const std::string head = read_at(0, 32);
  for (const OtherFormat& format : other_formats) {
    if (head.starts_with(format.signature)) {
      throw Error(fmt::format("'{}' is {}", path_.string(), format.name), std::string(format.hint));
    }
  }
  // Without a byte order mark, JSON begins with an ASCII character, whose other half is zero.
  const bool half_zero = head.size() >= 2 && (head[0] == '\0') != (head[1] == '\0');
  if (head.starts_with("\xFF\xFE") || (half_zero && head[1] == '\0')) {
    encoding_ = Encoding::utf16_little;
  } else if (head.starts_with("\xFE\xFF") || half_zero) {
    encoding_ = Encoding::utf16_big;
  }
}

std::string_view TextFile::encoding() const {
  return encoding_ == Encoding::utf8 ? "UTF-8"sv : "UTF-16"sv;
}

Digest TextFile::digest() const {
  Hasher hasher;
  for (std::size_t offset = 0;; offset += chunk_size) {
    const std::string chunk = read_at(offset, chunk_size);
    hasher.add(chunk);
    if (chunk.size() < chunk_size) {
      return hasher.digest();
    }
  }
}

std::optional<std::string_view> TextFile::next_line() {
  std::size_t searched = 0;
  do {
    if (start_ < text_.size() && std::exchange(after_carriage_return_, false) &&
        text_[start_] == '\n') {
      ++start_;
    }
    const auto rest = std::string_view(text_).substr(start_);
    const std::size_t line_feed = rest.find('\n', searched);
    const std::size_t end = std::min(line_feed, rest.substr(0, line_feed).find('\r', searched));
    if (end != std::string_view::npos) {
      after_carriage_return_ = end != line_feed;
      start_ += end + 1;
      return count(rest.substr(0, end));
    }
    searched = rest.size();
  } while (read_more());

  const auto last = std::string_view(text_).substr(std::exchange(start_, text_.size()));
  return last.empty() ? std::nullopt : std::optional(count(last));
}

std::string TextFile::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got =
        ::pread(file_.get(), &bytes[filled], size - filled, static_cast<off_t>(offset + filled));
    if (got == 0) {
      break;
    }
    if (got > 0) {
      filled += static_cast<std::size_t>(got);
    } else if (const int cause = errno; cause != EINTR) {
      throw os_error(fmt::format("read '{}'", path_.string()), cause);
    }
  }
  bytes.resize(filled);
  return bytes;
}

bool TextFile::read_more() {
  text_.erase(0, std::exchange(start_, 0));
  const std::string chunk = read_at(offset_, chunk_size);
  if (encoding_ == Encoding::utf8) {
    text_ += chunk;
    offset_ += chunk.size();
  } else {
    offset_ += append_utf16(chunk, encoding_ == Encoding::utf16_big, text_);
  }
  return !chunk.empty();
}

std::string_view TextFile::count(std::string_view line) {
  // On any line, because `cat` leaves one wherever it joined two files.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  ++line_number_;
  return line.starts_with(byte_order_mark) ? line.substr(byte_order_mark.size()) : line;
}

}  // namespace rlbench::rlhf
