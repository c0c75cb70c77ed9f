#include "lib/devices/assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::devices {
namespace {

constexpr const char* visibility = "CUDA_VISIBLE_DEVICES";

Error too_few(const std::string& asked, const std::expected<Gpus, std::string>& found) {
  const auto environment = process::current_environment();
  const auto limit = environment.find(visibility);
  const auto limited =
      limit == environment.end() ? "" : fmt::format(", with {}='{}'", visibility, limit->second);
  if (!found) {
    return Error(
        fmt::format("{} asks for a GPU, but none is usable{}: {}", asked, limited, found.error()),
        "use --device cpu, or --fake-gpus with --num-gpus; 'rlbench doctor' shows the GPUs");
  }
  return Error(fmt::format("{} asks for more GPUs than the {} found{}: {}", asked,
                           found->names.size(), limited, fmt::join(found->names, ", ")),
               "ask for fewer, or add --fake-gpus to run replicas on the CPU");
}

std::size_t gpus_among(const std::vector<std::string>& devices) {
  return devices.front() == "cpu" ? 0 : devices.size();
}

/// One name when they are all alike.
std::string name_of(std::span<const std::string> cards) {
  const bool alike = std::ranges::count(cards, cards.front()) == std::ssize(cards);
  return alike ? cards.front() : fmt::to_string(fmt::join(cards, ", "));
}

}  // namespace

std::optional<std::string> Assignment::placement() const {
  if (devices.size() == 1 && devices == worker_devices && !local) {
    return std::nullopt;
  }
  return fmt::format("driver on {}, workers on {}{}", fmt::join(devices, "+"),
                     fmt::join(worker_devices, "+"), local ? ", local" : "");
}

process::Environment Assignment::added_to(process::Environment environment) const {
  environment["RLBENCH_DEVICES"] = fmt::to_string(fmt::join(devices, ","));
  environment["RLBENCH_WORKER_DEVICES"] = fmt::to_string(fmt::join(worker_devices, ","));
  environment["RLBENCH_LOCAL"] = local ? "1" : "0";
  if (!gpu) {
    environment[visibility] = "";
  }
  return environment;
}

Assignment assign(const GpuRequest& request,
                  const std::function<std::expected<Gpus, std::string>()>& probe,
                  const std::optional<std::string>& asked) {
  const bool needs_gpus = !select(request, Role::driver, 0) || !select(request, Role::worker, 0);
  const auto found = needs_gpus ? probe() : Gpus{};
  Assignment assignment{.local = request.local};
  const auto devices_of = [&](Role role) {
    auto selection = select(request, role, found ? found->names.size() : 0);
    if (!selection) {
      throw too_few(asked.value_or(selection.error()), found);
    }
    if (const auto& warning = selection->warning) {
      assignment.warnings.push_back(*warning);
    }
    return std::move(selection->devices);
  };
  assignment.devices = devices_of(Role::driver);
  assignment.worker_devices = devices_of(Role::worker);
  if (needs_gpus) {
    const auto used =
        std::max(gpus_among(assignment.devices), gpus_among(assignment.worker_devices));
    assignment.gpu = name_of(std::span(found->names).first(used));
    assignment.driver = found->driver;
  }
  return assignment;
}

Assignment assign(const DeviceFlags& flags) {
  const auto& [device, num_gpus, per_worker, fake_gpus, local] = flags;
  if (device == "cuda" && (fake_gpus || local)) {
    throw Error(fmt::format("{} runs on the CPU, which contradicts --device cuda",
                            fake_gpus ? "--fake-gpus" : "--local"),
                "leave one of the two out");
  }
  if (device == "cuda" && num_gpus == 0) {
    throw Error("--num-gpus 0 contradicts --device cuda",
                "leave one out; --num-gpus-per-worker alone gives GPUs to the workers only");
  }
  if (device == "cpu" && !fake_gpus && !local && (num_gpus > 0 || per_worker > 0)) {
    throw Error(
        fmt::format("--num-gpus{} contradicts --device cpu", num_gpus > 0 ? "" : "-per-worker"),
        "leave one out, or add --fake-gpus to run replicas on the CPU");
  }
  const double usual = device == "cuda" ? 1 : 0;
  const bool by_device = device == "cuda" && !(num_gpus > 1) && !(per_worker > 1);
  return assign({.num_gpus = num_gpus.value_or(usual),
                 .num_gpus_per_worker = per_worker.value_or(usual),
                 .fake_gpus = fake_gpus,
                 .local = local},
                probe_gpus_in_child, by_device ? std::optional("--device cuda") : std::nullopt);
}

}  // namespace rlbench::devices
