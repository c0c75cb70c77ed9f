#pragma once

// Flags that several subcommands share. Bad values are refused as they are parsed.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/rlbench/subcommands.hpp"

namespace rlbench::cli {

/// Declares a flag whose value the help calls `type`. Each use of it takes one value.
template <typename Value>
CLI::Option* option(CLI::App& command, const std::string& name, const std::string& type,
                    Value& value, const std::string& description) {
  return command.add_option(name, value, description)->type_name(type)->allow_extra_args(false);
}

/// Declares a flag whose values, in the order of typing, are passed to `take`.
CLI::Option* repeated(CLI::App& command, const std::string& name, const std::string& type,
                      const std::function<void(const std::vector<std::string>&)>& take,
                      const std::string& description);

/// Declares a flag whose one value is passed to `take`.
CLI::Option* parsed(CLI::App& command, const std::string& name, const std::string& type,
                    const std::function<void(const std::string&)>& take,
                    const std::string& description);

/// Declares a flag whose value is one of `choices`, which are written as in a|b.
CLI::Option* choice(CLI::App& command, const std::string& name, const std::string& choices,
                    const std::function<void(const std::string&)>& take,
                    const std::string& description);

/// Throws an Error unless `value` is one of `choices`.
void check_choice(std::string_view flag, std::string_view value,
                  const std::vector<std::string>& choices);

/// Declares an optional revision, which is left empty when it is not given.
CLI::Option* declare_revision(CLI::App& command, const std::string& name, std::string& revision,
                              const std::string& description);

/// Declares -k, --all, --timeout and the flags for devices, and --shard if `sharded`.
void declare_benchmarks(CLI::App& command, commands::BenchmarkOptions& options,
                        bool sharded = true);

void declare_budget(CLI::App& command, std::optional<double>& seconds);

/// Declares --title and --columns.
void declare_layout(CLI::App& command, report::Layout& layout);

}  // namespace rlbench::cli
