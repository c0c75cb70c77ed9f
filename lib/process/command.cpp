#include "lib/process/command.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <system_error>

#include "lib/text/text.hpp"

namespace rlbench::process {
namespace {

bool is_secret(std::string name, const std::string& value) {
  // TOKEN must end a word: TOKENIZERS_PARALLELISM changes how a benchmark runs.
  static constexpr std::array marks{"TOKEN_",   "SECRET",      "PASSWORD",     "_PASSWD_",
                                    "_API_KEY", "_ACCESS_KEY", "_PRIVATE_KEY", "_PAT_",
                                    "_APIKEY_", "CREDENTIAL"};
  name = "_" + text::upper(text::replaced(name, "-", "_")) + "_";
  // A language model's setting, such as EOS_TOKEN_ID=2.
  if (name.contains("TOKEN_") && value.size() <= 6 &&
      value.find_first_not_of("-0123456789") == std::string::npos) {
    return false;
  }
  // git's GIT_CONFIG_* variables are how CI systems pass it an authorization header.
  return name.starts_with("_GIT_CONFIG_VALUE_") || name.starts_with("_GIT_CONFIG_KEY_") ||
         name == "_GIT_CONFIG_COUNT_" || name == "_GIT_CONFIG_PARAMETERS_" ||
         std::ranges::any_of(marks, [&](const char* mark) { return name.contains(mark); });
}

}  // namespace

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

std::string variable(std::string_view name, const Environment& environment) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

Environment without_secrets(Environment environment) {
  std::erase_if(environment,
                [](const auto& entry) { return is_secret(entry.first, entry.second); });
  return environment;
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
