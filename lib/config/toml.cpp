#include "lib/config/toml.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"

namespace rlbench::config {

toml::table parse_toml(std::string_view text, const std::string& source, const std::string& hint) {
  if (text.contains('\0')) {
    throw Error(fmt::format("{} is not UTF-8 text", source), "save it as UTF-8, as TOML requires");
  }
  // toml++ recurses once for each part of a dotted key, without a limit.
  constexpr int most_dots_in_line = 10'000;
  for (int dots = 0; const char letter : text) {
    dots = letter == '\n' ? 0 : dots + static_cast<int>(letter == '.');
    if (dots > most_dots_in_line) {
      throw Error(
          fmt::format("{} is nested too deep: a line has over {} dots", source, most_dots_in_line),
          "check that it is the right file");
    }
  }
  try {
    return toml::parse(text, source);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: {}", source, error.source().begin.line, error.description()),
                hint);
  }
}

}  // namespace rlbench::config
