#include "lib/text/text.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace rlbench::text {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const auto piece : std::views::split(text, separator)) {
    if (!piece.empty()) {
      pieces.emplace_back(piece.begin(), piece.end());
    }
  }
  return pieces;
}

std::string trimmed(std::string_view text, std::string_view ends) {
  return std::string(text.substr(0, text.find_last_not_of(ends) + 1));
}

std::string replaced(std::string_view text, std::string_view old, std::string_view replacement) {
  std::string result;
  for (auto at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    result.append(special.contains(letter) ? 1 : 0, '\\').push_back(letter);
  }
  return result;
}

std::string lower(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

std::string upper(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

bool is_plain(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || others.contains(letter);
  });
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto digits = text.substr(at + 1, 2);
    const auto byte =
        text[at] == '%' && digits.size() == 2 ? to_number<unsigned char>(digits, 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[at];
    at += byte ? 2 : 0;
  }
  return decoded;
}

std::string first_line(std::string_view text, std::size_t bytes) {
  const auto line = text.substr(0, text.find('\n', 1));
  return std::string(
      line.size() <= bytes ? line : line.substr(0, std::min(line.rfind(' ', bytes), bytes)));
}

std::vector<std::string_view> addresses_in(std::string_view text) {
  std::vector<std::string_view> addresses;
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://")) {
    text.remove_prefix(at + 3);
    const auto address = text.substr(0, text.find("://"));
    addresses.push_back(address.substr(0, address.find_first_of(" \t\r\n'\"")));
  }
  return addresses;
}

std::string without_credentials(std::string_view text) {
  std::string result;
  const auto* copied = text.begin();
  for (auto address : addresses_in(text)) {
    result.append(copied, address.begin());
    copied = address.end();
    address.remove_prefix(address.rfind('@') + 1);
    result += address.substr(0, address.find('?'));
  }
  return result.append(copied, text.end());
}

}  // namespace rlbench::text
