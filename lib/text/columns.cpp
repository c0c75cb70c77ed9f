#include "lib/text/columns.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <boost/nowide/utf/utf.hpp>
#include <clocale>
#include <cstdlib>
#include <cwchar>

namespace rlbench::text {
namespace {

/// Removes the first character of `text`, and returns its width.
std::size_t take_character(std::string_view& text) {
  const auto* next = text.begin();
  const auto point = boost::nowide::utf::utf_traits<char>::decode(next, text.end());
  text = {next, text.end()};
  if (point < 0x80) {
    return 1;
  }
  // Reports are UTF-8 whatever the user's locale. Without this locale, every character counts 1.
  static auto* const unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = ::uselocale(unicode);
  const int width = ::wcwidth(static_cast<wchar_t>(point));
  ::uselocale(previous);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

}  // namespace

std::optional<int> terminal_width(int descriptor) {
  const char* kind = ::secure_getenv("TERM");
  if (::isatty(descriptor) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) {
    return std::nullopt;
  }
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::size_t columns(std::string_view text) {
  std::size_t total = 0;
  while (!text.empty()) {
    total += take_character(text);
  }
  return total;
}

std::string_view first_columns(std::string_view text, std::size_t width) {
  std::size_t total = 0;
  for (auto rest = text; !rest.empty();) {
    const auto start = text.size() - rest.size();
    total += take_character(rest);
    if (total > width) {
      return text.substr(0, start);
    }
  }
  return text;
}

}  // namespace rlbench::text
