#include "lib/process/command.hpp"

#include <unistd.h>

#include <ranges>
#include <system_error>

#include "lib/text/text.hpp"

namespace rlbench::process {

Environment current_environment() {
  Environment result;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      result.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return result;
}

Environment parse_environment(std::string_view listing) {
  Environment environment;
  for (const auto& entry : text::split(listing, '\0')) {
    const auto equals = entry.find('=');
    environment.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

std::string variable(std::string_view name, const Environment& environment) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

std::vector<std::string> shell_arguments(const std::string& script) {
  return {std::string(shell_program), "--norc", "-eo", "pipefail", "-c", script};
}

std::filesystem::path find_program(std::string_view name, const Environment& environment) {
  if (name.contains('/')) {
    return name;
  }
  const auto found = environment.find("PATH");
  const std::string search = found == environment.end() ? "/usr/bin:/bin" : found->second;
  for (const auto folder : std::views::split(search, ':')) {
    const auto candidate = std::filesystem::path(std::string_view(folder)) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(candidate, ignored) &&
        ::access(candidate.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(candidate);
    }
  }
  return {};
}

}  // namespace rlbench::process
