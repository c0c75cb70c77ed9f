// Checks every kernel on a GPU, and times it. See docs/gpu.md.

#include <cstdio>
#include <exception>
#include <format>
#include <print>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "apps/gpu_check/checks.hpp"
#include "apps/gpu_check/timings.hpp"
#include "workloads/kernels/runtime.hpp"

namespace rlbench::gpu_check {
namespace {

constexpr int exit_wrong = 1;
constexpr int exit_usage = 2;
constexpr int exit_skipped = 77;

constexpr const char* usage =
    "usage: rlbench-gpu-check [--quick] [trees|estimators|rows|timings]\n"
    "Checks the CUDA kernels on the first visible GPU, and then times them.\n"
    "--quick uses small sizes, as for compute-sanitizer, at which no speed target applies.\n"
    "Exit status: 0 all results are right, 1 one is wrong, 2 usage, 77 there is no GPU.";

void print_timings(Scale scale) {
  const auto timings = time_kernels(scale);
  std::println("\n{:<42}{:>10}  {:<8}{:>10}{:>8}  target", "kernel", "µs", "beside", "µs", "ratio");
  for (const auto& timing : timings) {
    const double ratio = timing.baseline_seconds / timing.seconds;
    std::println("{:<42}{:>10.1f}  {:<8}{:>10.1f}{:>8.2f}{}", timing.kernel, timing.seconds * 1e6,
                 timing.baseline, timing.baseline_seconds * 1e6, ratio,
                 timing.target ? std::format("  {:g} {}", *timing.target,
                                             ratio >= *timing.target ? "met" : "MISSED")
                               : "");
  }
}

int run(Scale scale, std::string_view only) {
  if (const auto reason = kernels::runtime::why_no_device()) {
    std::println("skipped: {}", *reason);
    return exit_skipped;
  }
  std::println("{}", kernels::runtime::describe_device());
  bool right = true;
  for (const auto& [name, check] : {std::pair{"trees", &check_trees},
                                    {"estimators", &check_estimators},
                                    {"rows", &check_rows}}) {
    try {
      if (only.empty() || only == name) {
        std::println("{}: {} cases right", name, check(scale));
      }
    } catch (const std::exception& error) {
      std::println("{}: FAILED: {}", name, error.what());
      right = false;
    }
  }
  if (right && (only.empty() || only == "timings")) {
    print_timings(scale);
  }
  return right ? 0 : exit_wrong;
}

int run(std::span<char*> arguments) {
  auto scale = Scale::full;
  std::string_view only;
  for (const std::string_view word : arguments) {
    if (word == "--quick") {
      scale = Scale::quick;
    } else if (only.empty() &&
               (word == "trees" || word == "estimators" || word == "rows" || word == "timings")) {
      only = word;
    } else {
      std::println(word == "--help" ? stdout : stderr, "{}", usage);
      return word == "--help" ? 0 : exit_usage;
    }
  }
  return run(scale, only);
}

}  // namespace
}  // namespace rlbench::gpu_check

// NOLINTNEXTLINE(bugprone-exception-escape): only when the error cannot be printed
int main(int argc, char** argv) {
  try {
    return rlbench::gpu_check::run(std::span<char*>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::println(stderr, "error: {}", error.what());
    return rlbench::gpu_check::exit_wrong;
  }
}
