#pragma once

// The kinds of suite. Each is defined in the file of its name, and entered in the table below.

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/config.hpp"
#include "lib/suite/detection/scan.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::suite {

/// The build that a suite runs in.
struct BuildContext {
  std::filesystem::path checkout;
  std::filesystem::path build_directory;
  /// The user's own checkout, which has their environments and the files that git ignores.
  std::filesystem::path work_tree;
  process::Environment environment;

  /// The command that runs `script` in the checkout.
  [[nodiscard]] process::Command shell_command(const std::string& script) const;
};

/// A shell_command with more arguments for its last command, or in place of its "$@".
[[nodiscard]] process::Command with_arguments(process::Command command,
                                              const std::vector<std::string>& arguments);

struct Kind {
  /// The value of `kind` in rlbench.toml.
  std::string_view name;
  config::KindKeys keys;
  std::unique_ptr<Suite> (*open)(const config::SuiteConfig&, const BuildContext&) = nullptr;
  /// For --benchmarks-from: the paths that `run` may be taking its benchmarks from.
  std::vector<std::string> (*benchmark_paths)(std::string_view run) = nullptr;
  /// For init: adds the project's suites of this kind.
  void (*detect)(const Files&, DetectedConfig&) = nullptr;
  /// Whether reports name the ignored files that a checkout lacks, since nothing would show that a
  /// benchmark did without them.
  bool may_skip_work_unseen = false;
};

extern const Kind asv_kind, catch2_kind, command_kind, go_kind, google_benchmark_kind, mujoco_kind,
    native_kind, pytest_kind;

/// Every kind, in the order in which init looks for them.
inline constexpr std::array kinds{&pytest_kind, &asv_kind,    &go_kind,     &google_benchmark_kind,
                                  &catch2_kind, &native_kind, &mujoco_kind, &command_kind};

[[nodiscard]] config::Kinds kind_keys();

/// The kind of a suite that was parsed with those keys.
[[nodiscard]] const Kind& kind_of(const config::SuiteConfig& config);

}  // namespace rlbench::suite
