#include "lib/results/json_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/convert.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string_view>

#include "lib/error/error.hpp"
#include "lib/files/descriptor.hpp"

namespace rlbench::results {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

/// Parsing takes a few times the file's size in memory.
constexpr std::size_t max_bytes = std::size_t{512} << 20U;
/// Result files nest five deep, plus whatever their parameters hold.
constexpr int max_depth = 200;

Error too_large(const fs::path& file) {
  return Error(
      fmt::format("'{}' is too large: the limit is {} MiB", file.string(), max_bytes >> 20U),
      "drop the raw rounds: jq 'del(.benchmarks[].stats.data)'");
}

/// Reads in pieces, since a pipe or a device has no size to check first.
std::string read_bounded(const fs::path& file) {
  std::error_code no_size;
  if (const auto size = fs::file_size(file, no_size); !no_size && size > max_bytes) {
    throw too_large(file);
  }
  const auto action = fmt::format("read '{}'", file.string());
  const files::Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) {
    throw os_error(action);
  }
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (const ssize_t count = ::read(input.get(), buffer.data(), buffer.size())) {
    if (count < 0) {
      throw os_error(action);
    }
    if (bytes.size() + static_cast<std::size_t>(count) > max_bytes) {
      throw too_large(file);
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

template <typename Unit>
std::string from_wide(std::string_view bytes, bool big_endian) {
  std::basic_string<Unit> units;
  for (; bytes.size() >= sizeof(Unit); bytes.remove_prefix(sizeof(Unit))) {
    std::uint32_t unit = 0;
    for (std::size_t i = 0; i < sizeof(Unit); ++i) {
      unit =
          (unit << 8U) | static_cast<unsigned char>(bytes[big_endian ? i : sizeof(Unit) - 1 - i]);
    }
    units += static_cast<Unit>(unit);
  }
  return boost::nowide::utf::convert_string<char>(units);
}

/// JSON starts with an ASCII character, so its zero bytes give the encoding even without a mark.
std::string to_utf8(std::string bytes) {
  const auto zero = [&](std::size_t i) { return i < bytes.size() && bytes[i] == '\0'; };
  if (zero(0) && zero(1)) {
    bytes = zero(3) ? std::move(bytes) : from_wide<char32_t>(bytes, true);
  } else if (zero(2) && zero(3)) {
    bytes = from_wide<char32_t>(bytes, false);
  } else if (zero(0) || bytes.starts_with("\xFE\xFF")) {
    bytes = from_wide<char16_t>(bytes, true);
  } else if (zero(1) || bytes.starts_with("\xFF\xFE")) {
    bytes = from_wide<char16_t>(bytes, false);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.erase(0, 3);
  }
  return bytes;
}

/// Whether `text` starts with the escape of one of the 1,024 surrogates from `first`.
bool starts_with_surrogate(std::string_view text, unsigned first) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) {
    std::from_chars(&text[2], &text[5] + 1, unit, 16);
  }
  return unit >= first && unit < first + 0x400;
}

/// Moves the string literal at the start of `text` to `strict`.
void move_string(std::string_view& text, std::string& strict) {
  const auto move = [&](std::size_t count) {
    strict += text.substr(0, count);
    text.remove_prefix(std::min(count, text.size()));
  };
  move(1);
  while (!text.empty() && text.front() != '"') {
    const bool high = starts_with_surrogate(text, 0xD800);
    if (high && starts_with_surrogate(text.substr(6), 0xDC00)) {
      move(12);
    } else if (high || starts_with_surrogate(text, 0xDC00)) {
      strict += "\\ufffd";
      text.remove_prefix(6);
    } else {
      move(text.front() == '\\' ? 2 : 1);
    }
  }
  move(1);
}

/// Python's integers have no limit, so a number can be too large as well.
bool is_not_finite(std::string_view word) {
  if (word == "NaN" || word == "Infinity" || word == "-Infinity") {
    return true;
  }
  double value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  return failure == std::errc::result_out_of_range && end == word.end() &&
         std::isinf(std::strtod(std::string(word).c_str(), nullptr));
}

std::string to_strict(std::string_view text, const fs::path& file) {
  constexpr auto separators = " \n\r\t,:\"[]{}"sv;
  std::string strict;
  strict.reserve(text.size());
  int depth = 0;
  while (!text.empty()) {
    const char next = text.front();
    if (next == '"') {
      move_string(text, strict);
      continue;
    }
    depth += static_cast<int>(next == '[' || next == '{');
    depth -= static_cast<int>(next == ']' || next == '}');
    if (depth > max_depth) {
      throw Error(fmt::format("'{}' is nested more than {} deep", file.string(), max_depth),
                  "check that it is the right file");
    }
    const auto word = text.substr(0, std::max<std::size_t>(1, text.find_first_of(separators)));
    strict += word.size() > 2 && is_not_finite(word) ? "null"sv : word;
    text.remove_prefix(word.size());
  }
  return strict;
}

/// The parser's words without its error code, its position or the input that it quotes.
std::string_view cause_of(std::string_view message) {
  if (const auto dash = message.find(" - "); dash != std::string_view::npos) {
    message.remove_prefix(dash + 3);
  }
  return message.substr(0, std::min<std::size_t>(message.find("; last read"), 200));
}

}  // namespace

std::string read_json_text(const fs::path& file) { return json_text(read_bounded(file), file); }

std::string json_text(std::string bytes, const fs::path& file) {
  const auto text = to_utf8(std::move(bytes));
  if (text.find_first_not_of(" \n\r\t") == std::string::npos) {
    throw Error(fmt::format("'{}' is empty", file.string()),
                "check the run that wrote it: pytest-benchmark leaves an empty file when no "
                "benchmark ran");
  }
  if (text.starts_with("\x1F\x8B") || text.starts_with("PK\x03\x04")) {
    throw Error(fmt::format("'{}' is compressed", file.string()), "unpack it first");
  }
  // The parser would take a zero byte for the end of the file.
  if (text.contains('\0')) {
    throw Error(fmt::format("'{}' is not JSON: it holds zero bytes", file.string()),
                "check that it is the right file, and that it was copied whole");
  }
  return to_strict(text, file);
}

nlohmann::json parse_json(const std::string& text, const fs::path& file) {
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) {
      throw Error(fmt::format("'{}' is cut off: it ends in the middle of its JSON", file.string()),
                  "check that the run that wrote it finished, and that it was copied whole");
    }
    const auto before = std::string_view(text).substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    const auto cause = cause_of(error.what());
    throw Error(fmt::format("'{}' is not valid JSON: line {}: {}", file.string(),
                            std::ranges::count(before, '\n') + 1, cause),
                cause.contains("UTF-8") ? "save it as UTF-8"
                                        : "check that it is the right file, as it was written");
  } catch (const nlohmann::json::out_of_range&) {
    throw Error(fmt::format("'{}' is not valid JSON: a number is too large", file.string()),
                "check that it is the right file, as it was written");
  }
}

}  // namespace rlbench::results
