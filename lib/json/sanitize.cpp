#include "lib/json/sanitize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::json {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

// Result files nest five deep, plus whatever their parameters hold.
constexpr int max_depth = 200;

/// Whether `text` starts with the escape of one of the 1,024 surrogates from `first`.
bool starts_with_surrogate(std::string_view text, unsigned first) {
  unsigned unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) {
    std::from_chars(&text[2], &text[5] + 1, unit, 16);
  }
  return unit >= first && unit < first + 0x400;
}

constexpr auto ends_word = [](char character) {
  static constexpr auto separators = [] {
    std::array<bool, 256> table{};
    for (const char separator : " \n\r\t,:\"[]{}"sv) {
      table[static_cast<unsigned char>(separator)] = true;
    }
    return table;
  }();
  return separators[static_cast<unsigned char>(character)];
};

/// Python's integers have no limit, so a number can be too large as well.
bool is_not_finite(std::string_view word, bool may_be_cut) {
  const auto magnitude = word.substr(word.starts_with('-') ? 1 : 0);
  if (magnitude.empty() || magnitude.front() > '9') {
    return std::ranges::any_of(std::array{"NaN"sv, "nan"sv, "Infinity"sv, "inf"sv}, [&](auto name) {
      return may_be_cut ? name.starts_with(magnitude) : name == magnitude;
    });
  }
  // A short number needs a positive exponent for that, and times have none.
  if (word.size() < 200) {
    const auto digits = std::ranges::find_if(word.rbegin(), word.rend(),
                                             [](char each) { return each < '0' || each > '9'; });
    if (digits == word.rend() || *digits == '.' || *digits == '-') {
      return false;
    }
  }
  double value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  return failure == std::errc::result_out_of_range && end == word.end() &&
         std::isinf(std::strtod(std::string(word).c_str(), nullptr));
}

/// Walks a text, and copies it only if something in it has to be replaced.
class JsonSanitizer {
 public:
  explicit JsonSanitizer(std::string text) : text_(std::move(text)) {}

  std::string run(const fs::path& file) && {
    for (int depth = 0; (at_ = text_.find_first_not_of(' ', at_)) < text_.size();) {
      const char next = text_[at_];
      if (next == '"') {
        pass_string();
      } else if (!ends_word(next)) {
        pass_word();
      } else {
        depth += static_cast<int>(next == '[' || next == '{');
        depth -= static_cast<int>(next == ']' || next == '}');
        if (depth > max_depth) {
          throw Error(fmt::format("'{}' is nested more than {} deep", file.string(), max_depth),
                      "check that it is the right file");
        }
        ++at_;
      }
    }
    return std::move(copied_ == 0 ? text_ : sanitized_.append(text_, copied_));
  }

 private:
  void replace(std::size_t count, std::string_view with) {
    sanitized_.append(text_, copied_, at_ - copied_).append(with);
    at_ += count;
    copied_ = at_;
  }

  void pass_string() {
    for (++at_; at_ < text_.size() && text_[at_] != '"';) {
      if (text_[at_] != '\\') {
        ++at_;
        continue;
      }
      const auto rest = std::string_view(text_).substr(at_);
      const bool high = starts_with_surrogate(rest, 0xD800);
      if (high && starts_with_surrogate(rest.substr(6), 0xDC00)) {
        at_ += 12;
      } else if (high || starts_with_surrogate(rest, 0xDC00)) {
        replace(6, "\\ufffd");
      } else {
        at_ += 2;
      }
    }
    ++at_;
  }

  void pass_word() {
    const auto rest = std::string_view(text_).substr(at_);
    const std::string_view word(rest.begin(), std::ranges::find_if(rest, ends_word));
    if (is_not_finite(word, word.size() == rest.size())) {
      replace(word.size(), "null");
    } else {
      at_ += word.size();
    }
  }

  std::string text_;
  std::size_t at_ = 0;
  /// `text_` up to `copied_`, with the replacements.
  std::string sanitized_;
  std::size_t copied_ = 0;
};

}  // namespace

std::string sanitize(std::string text, const fs::path& file) {
  return JsonSanitizer(std::move(text)).run(file);
}

}  // namespace rlbench::json
