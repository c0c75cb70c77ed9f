#include "lib/text/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <ranges>

#include "lib/text/text.hpp"

namespace rlbench::text {
namespace {

namespace utf = boost::nowide::utf;

bool within(utf::code_point point, utf::code_point first, utf::code_point last) {
  return point >= first && point <= last;
}

/// The C1 controls, line separators, and the invisible marks that reorder or hide in text.
bool is_unicode_control(utf::code_point point) {
  return within(point, 0x80, 0x9F) || point == 0x200B || within(point, 0x200E, 0x200F) ||
         within(point, 0x2028, 0x202E) || within(point, 0x2060, 0x2069) || point == 0xFEFF;
}

/// What the Actions runner trims from a line before it looks for a command.
bool is_blank(utf::code_point point) {
  return point == ' ' || point == 0xA0 || point == 0x1680 || within(point, 0x2000, 0x200A) ||
         point == 0x202F || point == 0x205F || point == 0x3000;
}

std::string spelled(char byte) {
  switch (byte) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
}

/// `line` less its escape sequences, such as colours: ESC, '[', parameters, a final letter.
std::string without_styling(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    if (line.starts_with("\x1b[")) {
      const auto last = line.find_first_not_of("0123456789;:?", 2);
      line.remove_prefix(std::min(last, line.size() - 1) + 1);
    } else {
      plain += line.front() == '\t' ? "    " : line.substr(0, 1);
      line.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line;
  bool only_blanks = true;
  while (!text.empty()) {
    const auto* next = text.begin();
    const auto point = utf::utf_traits<char>::decode(next, text.end());
    auto length = static_cast<std::size_t>(next - text.begin());
    if (point == utf::illegal || point == utf::incomplete || point < 0x20 || point == 0x7F) {
      line += spelled(text.front());
      length = 1;
    } else if (is_unicode_control(point)) {
      line += fmt::format("\\u{:04x}", point);
    } else {
      if ((only_blanks && text.starts_with("::")) || (point == '[' && line.ends_with("##"))) {
        line += '\\';
      }
      line += text.substr(0, length);
    }
    only_blanks = only_blanks && is_blank(point);
    text.remove_prefix(length);
  }
  return line;
}

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  for (const auto piece : std::views::split(text, '\n')) {
    std::string_view line(piece);
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    line.remove_prefix(line.rfind('\r') + 1);
    lines.push_back(printable(without_styling(line)));
  }
  return lines;
}

std::string shortened(std::string_view text, std::size_t bytes, std::string_view mark) {
  auto line = printable(text.substr(0, bytes + 4));
  if (line.size() <= bytes) {
    return line;
  }
  while (bytes > 0 && (static_cast<unsigned char>(line[bytes]) & 0xC0U) == 0x80U) {
    --bytes;
  }
  return line.substr(0, bytes).append(mark);
}

std::string quote_output(std::string_view output, std::size_t lines) {
  auto all = printable_lines(without_credentials(output));
  std::erase(all, "");
  std::string result;
  for (std::size_t index = all.size() - std::min(lines, all.size()); index < all.size(); ++index) {
    // Spaces alone would not do: GitHub skips them when it looks for a workflow command.
    result += "\n  | " + shortened(all[index], 400, "...");
  }
  return result;
}

}  // namespace rlbench::text
