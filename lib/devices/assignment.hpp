#pragma once

#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/devices/probe.hpp"
#include "lib/devices/selection.hpp"
#include "lib/process/command.hpp"

namespace rlbench::devices {

/// Where a run's benchmarks go: what they are told, and what their results record.
struct Assignment {
  std::vector<std::string> devices{"cpu"};
  /// The same for every worker.
  std::vector<std::string> worker_devices{"cpu"};
  bool local = false;
  /// The card or cards in use, and their driver. Nothing on the CPU.
  std::optional<std::string> gpu;
  std::optional<std::string> driver;
  std::vector<std::string> warnings;

  /// "cpu" or "cuda".
  [[nodiscard]] std::string kind() const { return gpu ? "cuda" : "cpu"; }

  /// Nothing in the usual case: one device, which the driver shares with its workers' threads.
  /// Results are comparable only if these texts are equal, so their form must not change.
  [[nodiscard]] std::optional<std::string> placement() const;

  /// `environment` with variables that say all this, and with no GPU visible unless one is in use.
  [[nodiscard]] process::Environment told(process::Environment environment) const;
};

/// Calls `probe` only if the request needs a GPU, and throws an Error if too few are found.
/// `asked` is what that error calls the request, when the counts came from another flag.
[[nodiscard]] Assignment assign(const Request& request,
                                const std::function<std::expected<Gpus, std::string>()>& probe,
                                const std::optional<std::string>& asked = std::nullopt);

}  // namespace rlbench::devices
