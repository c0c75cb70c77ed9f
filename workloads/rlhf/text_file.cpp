#include "workloads/rlhf/text_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::rlhf {
namespace {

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
    {.signature = "version https://git-lfs",
     .name = "a Git LFS pointer",
     .hint = "fetch the data with: git lfs pull"},
});

struct Encoding {
  std::string_view name;
  std::size_t unit_bytes;
};

/// The encodings, in the order of rapidjson::UTFType.
constexpr std::array encodings = std::to_array<Encoding>({
    {.name = "UTF-8", .unit_bytes = 1},
    {.name = "UTF-16", .unit_bytes = 2},
    {.name = "UTF-16", .unit_bytes = 2},
    {.name = "UTF-32", .unit_bytes = 4},
    {.name = "UTF-32", .unit_bytes = 4},
});

}  // namespace

/// Reads a file from its start: a chunk at a time, or a byte at a time as a stream for RapidJSON.
/// RapidJSON's own FileReadStream would take a failed read for the end of the file.
class ByteStream {  // NOLINT(misc-use-internal-linkage): TextFile::Decoder has a member of it
 public:
  using Ch = char;

  ByteStream(const files::Descriptor& file, const std::filesystem::path& path)
      : file_(&file), path_(&path) {
    next_chunk();
  }

  [[nodiscard]] std::string_view chunk() const { return chunk_; }
  [[nodiscard]] bool ended() const { return chunk_.empty(); }
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

  void next_chunk() {
    chunk_.resize(chunk_size);
    std::size_t filled = 0;
    while (filled < chunk_size) {
      const ssize_t got = ::pread(file_->get(), &chunk_[filled], chunk_size - filled,
                                  static_cast<off_t>(bytes_read_ + filled));
      if (got == 0) {
        break;
      }
      if (got > 0) {
        filled += static_cast<std::size_t>(got);
      } else if (const int cause = errno; cause != EINTR) {
        throw os_error(fmt::format("read '{}'", path_->string()), cause);
      }
    }
    chunk_.resize(filled);
    bytes_read_ += filled;
    taken_ = 0;
  }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names

  /// The four bytes that show the encoding. A shorter file, such as a lone mark, is repeated.
  const char* Peek4() {
    for (std::size_t index = 0; index < head_.size() && !ended(); ++index) {
      head_[index] = chunk_[index % chunk_.size()];
    }
    return head_.data();
  }

  /// Returns the next byte, or 0 past the end of the file.
  char Take() {
    if (taken_ == chunk_.size()) {
      next_chunk();
    }
    return ended() ? '\0' : chunk_[taken_++];
  }

  // NOLINTEND(readability-identifier-naming)

 private:
  const files::Descriptor* file_;
  const std::filesystem::path* path_;
  std::string chunk_;
  std::size_t taken_ = 0;
  std::size_t bytes_read_ = 0;
  std::array<char, 4> head_{};
};

/// Turns a file into UTF-8, in parts. RapidJSON detects the encoding and decodes it.
class TextFile::Decoder {
 public:
  Decoder(const files::Descriptor& file, const std::filesystem::path& path)
      : bytes_(file, path), units_(bytes_) {}

  [[nodiscard]] const Encoding& encoding() const { return encodings.at(units_.GetType()); }

  /// Appends the next part of the file to `text`. Returns false if there was none left.
  bool append_to(std::string& text) {
    if (finished_) {
      return false;
    }
    if (units_.GetType() == rapidjson::kUTF8) {
      // It needs no decoding, and the JSON parser validates it.
      text += bytes_.chunk();
      bytes_.next_chunk();
    } else {
      transcode(text);
    }
    finished_ = bytes_.ended();
    if (finished_ && bytes_.bytes_read() % encoding().unit_bytes != 0) {
      text += never_in_utf8;
    }
    return true;
  }

 private:
  void transcode(std::string& text) {
    using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    rapidjson::StringBuffer part;
    // `units_` reads one unit ahead, so the bytes end just as the last whole unit is taken.
    while (part.GetSize() < chunk_size && !bytes_.ended()) {
      if (!ToUtf8::Transcode(units_, part)) {
        part.Put(never_in_utf8);
      }
    }
    text.append(part.GetString(), part.GetSize());
  }

  ByteStream bytes_;
  rapidjson::AutoUTFInputStream<unsigned, ByteStream> units_;
  bool finished_ = false;
};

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
  const ByteStream bytes(file_, path_);
  for (const OtherFormat& format : other_formats) {
    if (bytes.chunk().starts_with(format.signature)) {
      throw Error(fmt::format("'{}' is {}", path_.string(), format.name), std::string(format.hint));
    }
  }
}

TextFile::~TextFile() = default;

std::string_view TextFile::encoding() const { return decoder_ ? decoder_->encoding().name : ""; }

Digest TextFile::digest() const {
  Hasher hasher;
  for (ByteStream bytes(file_, path_); !bytes.ended(); bytes.next_chunk()) {
    hasher.add(bytes.chunk());
  }
  return hasher.digest();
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
      return finish_line(rest.substr(0, end));
    }
    searched = rest.size();
  } while (read_more());

  const auto last = std::string_view(text_).substr(std::exchange(start_, text_.size()));
  return last.empty() ? std::nullopt : std::optional(finish_line(last));
}

bool TextFile::read_more() {
  // Not in the constructor: bytes that were read before `digest` might not be those that it hashed.
  if (!decoder_) {
    decoder_ = std::make_unique<Decoder>(file_, path_);
  }
  text_.erase(0, std::exchange(start_, 0));
  return decoder_->append_to(text_);
}

std::string_view TextFile::finish_line(std::string_view line) {
  // On any line, because `cat` leaves one wherever it joined two files.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  ++line_number_;
  return line.starts_with(byte_order_mark) ? line.substr(byte_order_mark.size()) : line;
}

}  // namespace rlbench::rlhf
