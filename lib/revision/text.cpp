#include "lib/revision/text.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace rlbench::revision {
namespace {

std::string printable(std::string_view line) {
  constexpr std::size_t longest = 400;
  std::string result;
  bool in_escape = false;
  for (const char letter : line) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues_character = (byte & 0xC0U) == 0x80U;
    if (result.size() >= longest && (!continues_character || result.size() > longest + 3)) {
      return result + "...";
    }
    if (in_escape || letter == '\x1b') {
      in_escape = std::isalpha(byte) == 0;
    } else if (letter == '\t' || std::iscntrl(byte) == 0) {
      result += letter;
    }
  }
  return result;
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const auto piece : std::views::split(text, separator)) {
    if (!piece.empty()) {
      pieces.emplace_back(piece.begin(), piece.end());
    }
  }
  return pieces;
}

std::string quote_output(std::string_view output, std::size_t lines) {
  const auto all = split(without_credentials(output), '\n');
  std::string result;
  for (std::size_t index = all.size() - std::min(lines, all.size()); index < all.size(); ++index) {
    // Spaces alone would not do: GitHub skips them when it looks for a workflow command.
    result += "\n  | " + printable(all[index]);
  }
  return result;
}

std::string without_credentials(std::string_view text) {
  std::string result;
  for (auto scheme = text.find("://"); scheme != std::string_view::npos;
       scheme = text.find("://")) {
    result += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    auto address = text.substr(0, text.find_first_of(" \t\r\n'\""));
    text.remove_prefix(address.size());
    if (const auto at = address.rfind('@'); at != std::string_view::npos) {
      address.remove_prefix(at + 1);
    }
    result += address.substr(0, address.find('?'));
  }
  return result.append(text);
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./:@=").contains(static_cast<char>(letter));
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) {
    return std::string(text);
  }
  std::string result = "'";
  for (const char letter : text) {
    result += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return result + "'";
}

}  // namespace rlbench::revision
