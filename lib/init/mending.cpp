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

std::optional<std::string> install_hint(const config::SuiteConfig& suite,
                                        std::string_view failure) {
  constexpr std::string_view sign = "No module named '";
  const auto at = failure.find(sign);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  const auto rest = failure.substr(at + sign.size());
  const std::string module(rest.substr(0, rest.find_first_of(".'")));
  if (!text::is_plain(module, "_")) {
    return std::nullopt;
  }
  // A package that only shares the module's name could be anyone's, so the user has to confirm it.
  return fmt::format(
      "if {0} is the package that has the module '{0}', write in the suite '{1}': "
      "install = {2}",
      module, suite.name, toml_text(suite.install.empty() ? module : suite.install + ' ' + module));
}

}  // namespace rlbench::init
