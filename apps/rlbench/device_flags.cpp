#include "apps/rlbench/device_flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <ranges>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/flags.hpp"
#include "lib/error/error.hpp"
#include "lib/process/run.hpp"

namespace rlbench::cli {
namespace {

// More than any machine has; it bounds the replicas of --fake-gpus.
constexpr double most_gpus = 1024;

// A library that stands between us and the driver may print lines of its own.
constexpr std::string_view gpu_mark = "rlbench gpu: ";
constexpr std::string_view driver_mark = "rlbench driver: ";
constexpr std::string_view none_mark = "rlbench none: ";

std::string check_count(const std::string& text) {
  double count = 0;
  if (!text.empty() && CLI::detail::lexical_cast(text, count) && count >= 0 && count <= most_gpus) {
    return {};
  }
  return fmt::format("'{}' is not a number of GPUs from 0 to {}", text, most_gpus);
}

std::expected<devices::Gpus, std::string> probe_apart() {
  const auto result = process::capture(
      {.arguments = {std::filesystem::read_symlink("/proc/self/exe"), "doctor", "--gpus"}});
  if (!result.exit.ok()) {
    return std::unexpected("the process that asked the driver " + result.exit.describe());
  }
  devices::Gpus gpus;
  for (const auto part : std::views::split(result.output, '\n')) {
    if (const std::string_view line(part); line.starts_with(gpu_mark)) {
      gpus.names.emplace_back(line.substr(gpu_mark.size()));
    } else if (line.starts_with(driver_mark)) {
      gpus.driver = line.substr(driver_mark.size());
    } else if (line.starts_with(none_mark)) {
      return std::unexpected(std::string(line.substr(none_mark.size())));
    }
  }
  return gpus;
}

void refuse_contradictions(const DeviceFlags& flags) {
  const bool on_cpu = flags.fake_gpus || flags.local;
  if (flags.device == "cuda" && on_cpu) {
    throw Error(fmt::format("{} runs on the CPU, which contradicts --device cuda",
                            flags.fake_gpus ? "--fake-gpus" : "--local"),
                "leave one of the two out");
  }
  if (flags.device == "cuda" && flags.num_gpus == 0) {
    throw Error("--num-gpus 0 contradicts --device cuda",
                "leave one out; --num-gpus-per-worker alone gives GPUs to the workers only");
  }
  if (flags.device == "cpu" && !on_cpu && (flags.num_gpus > 0 || flags.num_gpus_per_worker > 0)) {
    throw Error(fmt::format("--num-gpus{} contradicts --device cpu",
                            flags.num_gpus > 0 ? "" : "-per-worker"),
                "leave one out, or add --fake-gpus to run replicas on the CPU");
  }
}

}  // namespace

void DeviceFlags::declare(CLI::App& command) {
  command.add_option("--device", device, "Where the benchmarks run (default cpu)")
      ->type_name("cpu|cuda");
  command.add_option("--num-gpus", num_gpus, "GPUs for a benchmark (default 0; 1 with cuda)")
      ->type_name("G")
      ->check(check_count);
  command
      .add_option("--num-gpus-per-worker", num_gpus_per_worker,
                  "GPUs for a collector's worker (default 0; 1 with cuda)")
      ->type_name("G")
      ->check(check_count);
  command.add_flag("--fake-gpus", fake_gpus, "Use a replica on the CPU for each GPU asked for");
  command.add_flag("--local", local, "Run on the CPU, without worker threads");
}

devices::Assignment DeviceFlags::assignment() const {
  if (device) {
    check_choice("--device", *device, {"cpu", "cuda"});
  }
  refuse_contradictions(*this);
  const double usual = device == "cuda" ? 1 : 0;
  const bool by_device = device == "cuda" && !(num_gpus > 1) && !(num_gpus_per_worker > 1);
  return devices::assign({.num_gpus = num_gpus.value_or(usual),
                          .num_gpus_per_worker = num_gpus_per_worker.value_or(usual),
                          .fake_gpus = fake_gpus,
                          .local = local},
                         probe_apart, by_device ? std::optional("--device cuda") : std::nullopt);
}

int print_gpus() {
  const auto gpus = devices::probe_gpus();
  if (!gpus) {
    print(fmt::format("\n{}{}\n", none_mark, gpus.error()));
    return exit_passed;
  }
  print(fmt::format("\n{}{}\n", driver_mark, gpus->driver));
  for (const auto& name : gpus->names) {
    print(fmt::format("{}{}\n", gpu_mark, name));
  }
  return exit_passed;
}

}  // namespace rlbench::cli
