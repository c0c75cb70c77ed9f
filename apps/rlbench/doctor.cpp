#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <utility>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/device_flags.hpp"
#include "apps/rlbench/flags.hpp"
#include "lib/doctor/checks.hpp"
#include "lib/doctor/noise.hpp"
#include "lib/doctor/yardstick.hpp"
#include "lib/progress/display.hpp"
#include "lib/progress/printable.hpp"

namespace rlbench::cli {
namespace {

constexpr double default_seconds = 15;

struct Options {
  std::optional<double> budget_seconds;
  bool serve = false;
  bool gpus = false;
};

std::string section(std::string_view title, std::span<const doctor::Check> checks) {
  static constexpr std::array marks{"ok", "absent", "BROKEN"};
  auto text = fmt::format("{}\n", title);
  for (const auto& check : checks) {
    text +=
        fmt::format("  {:<10}{:<8}{}\n", check.subject, marks.at(std::to_underlying(check.health)),
                    progress::printable(check.finding));
  }
  return text + '\n';
}

std::string section(const doctor::Noise& noise) {
  auto text =
      fmt::format("Noise with {}: {:.2f}% per pair ({} pairs, rounds of {:.1f} ms)\n", noise.work,
                  100 * noise.deviation, noise.pairs, 1000 * noise.seconds_per_round);
  constexpr auto line = "  {:>9}   {:<24}{}\n";
  text += fmt::format(line, "threshold", "unchanged code passes", "smallest loss flagged");
  for (const double threshold : {1.0, 2.0, 5.0, 10.0}) {
    const auto reach = doctor::reach_of(noise, threshold);
    text += fmt::format(
        line, fmt::format("{:g}%", threshold),
        reach.seconds_to_pass ? fmt::format("in {:.0f} s", *reach.seconds_to_pass) : "too noisy",
        reach.loss_pct ? fmt::format("{:g}% in {:.0f} s", *reach.loss_pct, reach.seconds_to_flag)
                       : "too noisy");
  }
  return text + '\n';
}

int run(const Options& options) {
  const auto tools = doctor::check_tools();
  print(section("Tools", tools));
  const process::Command worker{
      .arguments = {std::filesystem::read_symlink("/proc/self/exe"), "doctor", "--serve"},
      .environment = process::without_secrets(process::current_environment())};
  const auto noises = doctor::measure_noise(
      worker, options.budget_seconds.value_or(default_seconds), *progress::on_stderr());
  print("\n" + section("Devices", doctor::check_devices()));
  for (const auto& noise : noises) {
    print(section(noise));
  }
  print("These hold in 9 comparisons of 10, for one benchmark with rounds of that length.\n");
  return std::ranges::contains(tools, doctor::Health::broken, &doctor::Check::health)
             ? exit_gate_failed
             : exit_passed;
}

}  // namespace

Action define_doctor(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  declare_budget(command, options->budget_seconds);
  // The doctor starts a copy of itself as the worker that it measures.
  command.add_flag("--serve", options->serve)->group("");
  command.add_flag("--gpus", options->gpus)->group("");
  command.footer(
      "Examples:\n"
      "  rlbench doctor                 measures noise for 15 seconds\n"
      "  rlbench doctor --budget 60     for a steadier estimate\n"
      "\n"
      "Exits with 1 when something that comparisons need is broken.");
  return [options] {
    if (options->gpus) {
      return print_gpus();
    }
    return options->serve ? doctor::serve_yardsticks() : run(*options);
  };
}

}  // namespace rlbench::cli
