#include "lib/revision/text.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "lib/progress/printable.hpp"

namespace rlbench::revision {
namespace {

/// `line` is UTF-8.
std::string shortened(const std::string& line) {
  std::size_t end = 400;
  while (end < line.size() && (static_cast<unsigned char>(line[end]) & 0xC0U) == 0x80U) {
    ++end;
  }
  return end < line.size() ? line.substr(0, end) + "..." : line;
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
  auto all = progress::printable_lines(without_credentials(output));
  std::erase(all, "");
  std::string result;
  for (std::size_t index = all.size() - std::min(lines, all.size()); index < all.size(); ++index) {
    // Spaces alone would not do: GitHub skips them when it looks for a workflow command.
    result += "\n  | " + shortened(all[index]);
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
