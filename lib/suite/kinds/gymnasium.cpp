// kind = "gymnasium": the environments that the modules of `envs` register. environments.py, in
// lib/python/worker/, serves them.

#include <fmt/format.h>

#include "lib/python/python_suite.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

void check_gymnasium(const config::SuiteConfig& config, const std::string& where) {
  constexpr auto hint =
      R"(give a module to import and a pattern over its ids, as in envs = ["my_package:*"])";
  if (!config.own.contains("envs")) {
    throw Error(where + ": this [[suite]] has no 'envs'", hint);
  }
  for (const auto& entry : config.own.at("envs")) {
    if (const auto colon = entry.find(':');
        colon == 0 || colon >= entry.size() - 1 || entry.find('/') < colon) {
      throw Error(fmt::format("{}: '{}' in 'envs' is not MODULE:PATTERN", where, entry), hint);
    }
  }
}

std::unique_ptr<Suite> open_gymnasium(const config::SuiteConfig& config,
                                      const BuildContext& build) {
  return python::simulator_suite(config, build, "environments", "envs");
}

}  // namespace

const Kind gymnasium_kind{.name = "gymnasium",
                          .keys = {.lists = "envs",
                                   .default_run = "python3",
                                   .default_install = "gymnasium",
                                   .check = check_gymnasium},
                          .open = open_gymnasium};

}  // namespace rlbench::suite
