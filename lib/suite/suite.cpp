#include "lib/suite/suite.hpp"

#include <fmt/format.h>

#include "lib/suite/command_suite.hpp"
#include "lib/suite/google_suite.hpp"
#include "lib/suite/native_suite.hpp"
#include "lib/suite/pytest_suite.hpp"

namespace rlbench::suite {
namespace {

/// One program, named by its path, with arguments: the shell has nothing left to do after it.
bool is_one_program(const std::string& script) {
  const auto first_word = script.substr(0, script.find_first_of(" \t"));
  return first_word.contains('/') && !first_word.contains('=') &&
         first_word.find_first_of("<>#") == std::string::npos &&
         script.find_first_of(";&|()`\n") == std::string::npos;
}

}  // namespace

std::unique_ptr<Suite> open(const SuiteConfig& config, const std::filesystem::path& checkout,
                            const process::Environment& environment) {
  if (config.kind == Kind::pytest) {
    return pytest_suite(config, checkout, process::without_secrets(environment));
  }
  // In place of its shell the program is our child, whose scheduler statistics we read exactly.
  const process::Command command{
      .arguments = {"sh", "-c", (is_one_program(config.run) ? "exec " : "") + config.run},
      .directory = checkout,
      .environment = process::without_secrets(environment)};
  if (config.kind == Kind::google_benchmark) {
    return google_suite(command);
  }
  return config.kind == Kind::native ? native_suite(command) : command_suite(config.name, command);
}

std::string timed_out(std::string_view what, const Conditions& conditions) {
  return fmt::format("timed out: {} took over {:g} s (raise --timeout if that is expected)", what,
                     conditions.timeout_seconds);
}

}  // namespace rlbench::suite
