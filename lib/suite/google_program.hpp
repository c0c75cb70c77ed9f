#pragma once

// How a Google Benchmark program is asked for things.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/suite/suite.hpp"

namespace rlbench::suite::google {

/// By their names after "--benchmark_".
using Flags = std::map<std::string, std::string>;

/// `command` is a `sh -c`. The flags follow the user's own, and so override them. They are set in
/// the environment too, which reaches a program whose wrapper passes no arguments on.
[[nodiscard]] process::Command with_flags(process::Command command, const Flags& flags);

/// The filter that selects only this benchmark.
[[nodiscard]] std::string filter_for(std::string_view name);

/// The names that the user's filter selects, each once. Throws Failure or Unfit.
[[nodiscard]] std::vector<std::string> list_names(const process::Command& command,
                                                  const Conditions& conditions);

/// Whether it can be told a number of iterations, as from version 1.8 on.
[[nodiscard]] bool takes_counts(const process::Command& command, const Conditions& conditions);

/// Tells names from what else a program prints. `listing` and `again` are two lists of the same
/// names, and `bare` is a list of none. Throws Failure if that cannot be done.
[[nodiscard]] std::vector<std::string> names_in(std::string_view listing, std::string_view bare,
                                                std::string_view again);

}  // namespace rlbench::suite::google
