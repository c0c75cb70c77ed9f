#pragma once

// The kinds of suite. Each is defined in the file of its name, and entered in the table below.

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/config.hpp"
#include "lib/suite/build_context.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::suite {

struct Kind {
  /// The value of `kind` in rlbench.toml.
  std::string_view name;
  config::KindKeys keys;
  std::unique_ptr<Suite> (*open)(const config::SuiteConfig&, const BuildContext&) = nullptr;
  /// For --benchmarks-from: the paths that `run` may be taking its benchmarks from.
  std::vector<std::string> (*benchmark_paths)(std::string_view run) = nullptr;
};

extern const Kind asv_kind, catch2_kind, command_kind, go_kind, google_benchmark_kind,
    gymnasium_kind, mujoco_kind, native_kind, pytest_kind;

inline constexpr std::array kinds{&pytest_kind,           &asv_kind,    &go_kind,
                                  &google_benchmark_kind, &catch2_kind, &native_kind,
                                  &gymnasium_kind,        &mujoco_kind, &command_kind};

[[nodiscard]] config::Kinds kind_keys();

/// The kind of a suite that was parsed with those keys.
[[nodiscard]] const Kind& kind_of(const config::SuiteConfig& config);

}  // namespace rlbench::suite
