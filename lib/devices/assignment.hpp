#pragma once

// In: the flags that ask for devices. Out: the Assignment that both sides run under. Drivers are
// probed only when a GPU is asked for.

#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lib/devices/probe.hpp"
#include "lib/devices/selection.hpp"
#include "lib/model/results.hpp"
#include "lib/process/command.hpp"

namespace rlbench::devices {

/// Where a run's benchmarks go: what they are told, and what their results record.
struct Assignment {
  std::vector<std::string> devices{"cpu"};
  /// The devices of each worker, which are the same for all.
  std::vector<std::string> worker_devices{"cpu"};
  bool local = false;
  /// The card or cards in use, and their driver. Nothing on the CPU.
  std::optional<std::string> gpu;
  std::optional<std::string> driver;
  std::vector<std::string> warnings;

  /// "cpu" or "cuda".
  [[nodiscard]] std::string kind() const { return gpu ? "cuda" : "cpu"; }

  /// A text that says where the driver and its workers run; nothing when they share one device.
  /// Results are comparable only if these texts are equal, so their form must not change.
  [[nodiscard]] std::optional<std::string> placement() const;

  /// What a result records of this.
  [[nodiscard]] model::Hardware hardware() const {
    return {.gpu = gpu, .driver = driver, .placement = placement()};
  }

  /// `environment` with variables that say all this, and with no GPU visible unless one is in use.
  [[nodiscard]] process::Environment added_to(process::Environment environment) const;
};

/// Calls `probe` only if the request needs a GPU, and throws an Error if too few are found.
/// `asked` is what that error calls the request, when the counts came from another flag.
[[nodiscard]] Assignment assign(const GpuRequest& request,
                                const std::function<std::expected<Gpus, std::string>()>& probe,
                                const std::optional<std::string>& asked = std::nullopt);

/// What the command line says about devices.
struct DeviceFlags {
  std::optional<std::string> device;
  std::optional<double> num_gpus;
  std::optional<double> num_gpus_per_worker;
  bool fake_gpus = false;
  bool local = false;
};

/// Throws an Error when the flags contradict each other, or the machine lacks the GPUs.
[[nodiscard]] Assignment assign(const DeviceFlags& flags);

}  // namespace rlbench::devices
