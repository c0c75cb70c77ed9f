#include "test/fuzz/mutation.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace rlbench::fuzz {
namespace {

using Random = std::mt19937_64;

// clang-format off
constexpr std::array values{
    "null", "true", "false", "0", "-0", "-1", "2", "0.5", "1e308", "-1e308", "1e-308", "4e-324",
    "1e-999", "1e999", "2147483648", "9223372036854775808", "18446744073709551616", "NaN", "-nan",
    "-Infinity", "[]", "{}", "[[]]", "[null]", "[1,2]", R"([{}])", R"({"a":{"b":[1]}})", R"("")",
    R"("1")", R"("\u0000")", R"("\u001b[2J\n::error::|")", R"("\ud800")", R"("\ud83d\ude00")",
    R"("ns")", R"("s/iter")", R"("mean")", R"("9999-99-99T99:99:99+99")"};
// clang-format on

std::size_t below(std::size_t bound, Random& random) { return bound == 0 ? 0 : random() % bound; }

/// The length of the value that `text` starts with, near enough: strings are not looked into.
std::size_t value_length(std::string_view text) {
  int depth = 0;
  const auto* end = std::ranges::find_if(text, [&](char next) {
    depth += static_cast<int>(next == '[' || next == '{');
    depth -= static_cast<int>(next == ']' || next == '}');
    return depth < 0 || (depth == 0 && next == ',');
  });
  return static_cast<std::size_t>(end - text.begin());
}

/// Where the value of some key starts; the end if there is none.
std::size_t some_value(const std::string& text, Random& random) {
  const auto colon = text.find("\":", below(text.size(), random));
  return colon == std::string::npos ? text.size() : colon + 2;
}

/// From the quote that opens the key of the value at `value`.
std::size_t key_of(const std::string& text, std::size_t value) {
  return value < 3 ? 0 : std::min(text.rfind('"', value - 3), value);
}

void mutate(std::string& text, Random& random) {
  const auto value = some_value(text, random);
  const auto length = value_length(std::string_view(text).substr(value));
  const auto other = some_value(text, random);
  const auto member = key_of(text, other);
  const auto other_end = other + value_length(std::string_view(text).substr(other));
  const auto at = below(text.size(), random);
  switch (below(12, random)) {
    case 0:
      text.resize(at);
      break;
    case 1:
      text.replace(at, below(2, random), 1, static_cast<char>(random()));
      break;
    case 2:
      text.insert(at, text.substr(below(text.size(), random), below(40, random)));
      break;
    case 3:
      text.erase(member, other_end + 1 - member);
      break;
    case 4:
      text.insert(value + length, ',' + text.substr(member, other_end - member));
      break;
    case 5:
      text.replace(value, length, text.substr(other, other_end - other));
      break;
    case 6: {
      const auto depth = 190 + below(15, random);
      text.replace(value, length, std::string(depth, '[') + std::string(depth, ']'));
      break;
    }
    default:
      text.replace(value, length, values.at(below(values.size(), random)));
  }
}

}  // namespace

std::string mutated(std::string text, Random& random) {
  for (auto changes = 1 + below(3, random); changes > 0; --changes) {
    mutate(text, random);
  }
  return text;
}

}  // namespace rlbench::fuzz
