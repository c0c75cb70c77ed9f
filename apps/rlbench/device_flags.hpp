#pragma once

#include <optional>
#include <string>

#include "apps/rlbench/subcommands.hpp"
#include "lib/devices/assignment.hpp"

namespace rlbench::cli {

struct DeviceFlags {
  std::optional<std::string> device;
  std::optional<double> num_gpus;
  std::optional<double> num_gpus_per_worker;
  bool fake_gpus = false;
  bool local = false;

  void declare(CLI::App& command);

  /// Throws an Error when the flags contradict each other, or the machine lacks the GPUs.
  [[nodiscard]] devices::Assignment assignment() const;
};

/// The body of `doctor --gpus`, by which `assignment` asks a copy of this program. A driver that is
/// loaded starts threads, and the tool has to stay on one.
int print_gpus();

}  // namespace rlbench::cli
