#include "lib/results/json_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/convert.hpp>
#include <nlohmann/json.hpp>
#include <string_view>
#include <tuple>

#include "lib/files/descriptor.hpp"
#include "lib/results/strict_json.hpp"

namespace rlbench::results {
namespace {

namespace fs = std::filesystem;

/// A file is held in memory whole, and a history a few times over.
constexpr std::size_t max_bytes = std::size_t{512} << 20U;

Error too_large(const fs::path& file, const Advice& advice) {
  return Error(
      fmt::format("'{}' is too large: the limit is {} MiB", file.string(), max_bytes >> 20U),
      advice.too_large);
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

/// The parser's words without its error code, its position or the input that it quotes.
std::string_view cause_of(std::string_view message) {
  if (const auto dash = message.find(" - "); dash != std::string_view::npos) {
    message.remove_prefix(dash + 3);
  }
  return message.substr(0, std::min<std::size_t>(message.find("; last read"), 200));
}

}  // namespace

std::string read_bounded(const fs::path& file, const Advice& advice) {
  std::string bytes;
  std::error_code no_size;
  if (const auto size = fs::file_size(file, no_size); !no_size) {
    if (size > max_bytes) {
      throw too_large(file, advice);
    }
    bytes.reserve(size);
  }
  const auto action = fmt::format("read '{}'", file.string());
  const files::Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) {
    throw os_error(action);
  }
  // In pieces, since a pipe or a device has no size to check first.
  std::array<char, 65536> buffer{};
  while (const ssize_t count = ::read(input.get(), buffer.data(), buffer.size())) {
    if (count < 0) {
      throw os_error(action);
    }
    if (bytes.size() + static_cast<std::size_t>(count) > max_bytes) {
      throw too_large(file, advice);
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

std::string read_json_text(const fs::path& file) { return json_text(read_bounded(file), file); }

std::string json_text(std::string bytes, const fs::path& file, const Advice& advice) {
  if (bytes.size() > max_bytes) {
    throw too_large(file, advice);
  }
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\x03\x04")) {
    throw Error(fmt::format("'{}' is compressed", file.string()), "unpack it first");
  }
  auto text = to_utf8(std::move(bytes));
  if (text.find_first_not_of(" \n\r\t") == std::string::npos) {
    throw Error(fmt::format("'{}' is empty", file.string()), advice.empty);
  }
  // The parser would take a zero byte for the end of the file.
  if (text.contains('\0')) {
    throw Error(fmt::format("'{}' is not JSON: it holds zero bytes", file.string()),
                "check that it is the right file, and that it was copied whole");
  }
  return to_strict(std::move(text), file);
}

nlohmann::json parse_json(const std::string& text, const fs::path& file) {
  auto root = nlohmann::json::parse(text, nullptr, false);
  if (root.is_discarded()) {
    throw syntax_error(text, file);
  }
  return root;
}

Error syntax_error(const std::string& text, const fs::path& file) {
  std::string cause = "it holds something that JSON does not allow";
  try {
    std::ignore = nlohmann::json::parse(text, [](auto&&...) { return false; });
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) {
      return Error(fmt::format("'{}' is cut off: it ends in the middle of its JSON", file.string()),
                   "check that the run that wrote it finished, and that it was copied whole");
    }
    const auto before = std::string_view(text).substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    cause =
        fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, cause_of(error.what()));
  } catch (const nlohmann::json::out_of_range&) {
    cause = "a number is too large";
  }
  return Error(fmt::format("'{}' is not valid JSON: {}", file.string(), cause),
               cause.contains("UTF-8") ? "save it as UTF-8"
                                       : "check that it is the right file, as it was written");
}

}  // namespace rlbench::results
