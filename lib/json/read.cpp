#include "lib/json/read.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <string_view>

#include "lib/files/files.hpp"
#include "lib/json/sanitize.hpp"

namespace rlbench::json {
namespace {

namespace fs = std::filesystem;

/// A file is held in memory whole, and a history a few times over.
constexpr std::size_t max_bytes = std::size_t{512} << 20U;

void check_size(std::size_t bytes, const fs::path& file, const ErrorHints& hints) {
  if (bytes > max_bytes) {
    throw Error(
        fmt::format("'{}' is too large: the limit is {} MiB", file.string(), max_bytes >> 20U),
        hints.too_large);
  }
}

// In RapidJSON the analyzer takes a string's data for null, and reports that at the callers here.
// NOLINTBEGIN(clang-analyzer-core.NullDereference)
std::string to_utf8(std::string bytes) {
  rapidjson::MemoryStream raw(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(raw);
  if (input.GetType() == rapidjson::kUTF8) {
    return std::move(bytes.erase(0, input.HasBOM() ? 3 : 0));
  }
  rapidjson::StringBuffer output;
  while (input.Peek() != 0 || raw.Tell() < bytes.size()) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(
            input, output)) {
      output.Put('\xFF');  // The parser refuses it, and says where.
    }
  }
  return {output.GetString(), output.GetSize()};
}
/// The parser's words without its error code, its position or the input that it quotes.
std::string_view cause_of(std::string_view message) {
  if (const auto dash = message.find(" - "); dash != std::string_view::npos) {
    message.remove_prefix(dash + 3);
  }
  return message.substr(0, std::min<std::size_t>(message.find("; last read"), 200));
}

}  // namespace

std::string read_bounded(const fs::path& file, const ErrorHints& hints) {
  std::string bytes;
  std::error_code no_size;
  if (const auto size = fs::file_size(file, no_size); !no_size) {
    check_size(size, file, hints);
    bytes.reserve(size);
  }
  // A pipe or a device has no size to check first.
  const int failure = files::read_pieces(file, [&](std::string_view piece) {
    check_size(bytes.size() + piece.size(), file, hints);
    bytes += piece;
  });
  if (failure != 0) {
    throw os_error(fmt::format("read '{}'", file.string()), failure);
  }
  return bytes;
}

std::string decode(std::string bytes, const fs::path& file, const ErrorHints& hints) {
  check_size(bytes.size(), file, hints);
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04")) {
    throw Error(fmt::format("'{}' is compressed", file.string()), "unpack it first");
  }
  auto text = to_utf8(std::move(bytes));
  if (text.find_first_not_of(" \n\r\t") == std::string::npos) {
    throw Error(fmt::format("'{}' is empty", file.string()), hints.empty);
  }
  // The parser would take a zero byte for the end of the file.
  if (text.contains('\0')) {
    throw Error(fmt::format("'{}' is not JSON: it holds zero bytes", file.string()),
                "check that it is the right file, and that it was copied whole");
  }
  return text;
}

std::string to_text(std::string bytes, const fs::path& file, const ErrorHints& hints) {
  return sanitize(decode(std::move(bytes), file, hints), file);
}

Value read(const fs::path& file) {
  const auto text = to_text(read_bounded(file), file);
  try {
    return Value::parse(text);
  } catch (const Value::exception& error) {
    throw syntax_error(error, text, file);
  }
}

Value parse_with_comments(std::string bytes, const fs::path& file) {
  const auto text = decode(std::move(bytes), file);
  rapidjson::StringStream input(text.c_str());
  rapidjson::StringBuffer strict;
  rapidjson::Writer writer(strict);
  constexpr unsigned flags = rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
                             rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
  if (const auto parsed = rapidjson::Reader().Parse<flags>(input, writer); parsed.IsError()) {
    throw Error(fmt::format("'{}' is not valid JSON: line {}: {}", file.string(),
                            std::ranges::count(text.substr(0, parsed.Offset()), '\n') + 1,
                            rapidjson::GetParseError_En(parsed.Code())),
                "it may have comments and trailing commas; put keys and texts in double quotes");
  }
  return Value::parse(sanitize(strict.GetString(), file));
}

Error syntax_error(const Value::exception& error, const std::string& text, const fs::path& file) {
  std::string cause = "a number is too large";
  if (const auto* syntax = dynamic_cast<const Value::parse_error*>(&error)) {
    if (syntax->byte > text.size()) {
      return Error(fmt::format("'{}' is cut off: it ends in the middle of its JSON", file.string()),
                   ErrorHints{}.empty);
    }
    const auto before =
        std::string_view(text).substr(0, std::max<std::size_t>(syntax->byte, 1) - 1);
    cause =
        fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, cause_of(error.what()));
  }
  return Error(fmt::format("'{}' is not valid JSON: {}", file.string(), cause),
               cause.contains("UTF-8") ? "save it as UTF-8"
                                       : "check that it is the right file, as it was written");
}

// NOLINTEND(clang-analyzer-core.NullDereference)

}  // namespace rlbench::json
