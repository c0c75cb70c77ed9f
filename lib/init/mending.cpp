#include "lib/init/mending.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "lib/init/templates.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {

std::string exclude_line(std::span<const config::Pattern> present,
                         std::span<const std::string> fullnames) {
  std::vector<std::string> patterns;
  for (const auto& pattern : present) {
    patterns.push_back(toml_text(pattern.text()));
  }
  for (const auto& fullname : fullnames) {
    patterns.push_back(toml_text('^' + text::escaped(fullname, text::regex_characters) + '$'));
  }
  return fmt::format("exclude = [{}]", fmt::join(patterns, ", "));
}

std::optional<std::string> missing_module(std::string_view failure) {
  constexpr std::string_view sign = "No module named '";
  const auto at = failure.find(sign);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  const auto rest = failure.substr(at + sign.size());
  const std::string module(rest.substr(0, rest.find_first_of(".'")));
  return text::is_plain(module, "_") ? std::optional(module) : std::nullopt;
}

std::string install_hint(const config::SuiteConfig& suite, const std::set<std::string>& modules) {
  // A package that only shares a module's name could be anyone's, so the user has to confirm it.
  return fmt::format(
      "check the packages' names, which can differ from the modules'. Then write in the suite "
      "'{}':\n  install = {}",
      suite.name,
      toml_text(fmt::format("{}{}{}", suite.install, suite.install.empty() ? "" : " ",
                            fmt::join(modules, " "))));
}

}  // namespace rlbench::init
