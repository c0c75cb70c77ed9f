#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "lib/commands/commands.hpp"
#include "lib/doctor/checks.hpp"
#include "lib/doctor/noise.hpp"
#include "lib/doctor/reference_benchmarks.hpp"

namespace rlbench::commands {
namespace {

constexpr double default_seconds = 15;

std::string section(std::string_view title, std::span<const doctor::Check> checks) {
  static constexpr std::array marks{"ok", "absent", "BROKEN"};
  auto text = fmt::format("{}\n", title);
  for (const auto& check : checks) {
    text += fmt::format("  {:<10}{:<8}{}\n", check.subject,
                        marks.at(std::to_underlying(check.health)), text::printable(check.finding));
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
    const auto limits = doctor::detection_limits(noise, threshold);
    text += fmt::format(
        line, fmt::format("{:g}%", threshold),
        limits.seconds_to_pass ? fmt::format("in {:.0f} s", *limits.seconds_to_pass) : "too noisy",
        limits.loss_pct ? fmt::format("{:g}% in {:.0f} s", *limits.loss_pct, limits.seconds_to_flag)
                        : "too noisy");
  }
  return text + '\n';
}

}  // namespace

int doctor(const DoctorOptions& options, const Context& context) {
  if (options.gpus) {
    context.print(devices::describe_gpus());
    return exit_passed;
  }
  if (options.serve) {
    return doctor::serve_reference_benchmarks();
  }
  const auto tools = doctor::check_tools();
  context.print(section("Tools", tools));
  const auto noises =
      doctor::measure_noise(options.budget_seconds.value_or(default_seconds), context.progress);
  context.print("\n" + section("Devices", doctor::check_devices()));
  for (const auto& noise : noises) {
    context.print(section(noise));
  }
  context.print(
      "These hold in 9 comparisons of 10, for one benchmark with rounds of that length.\n");
  return std::ranges::contains(tools, doctor::Health::broken, &doctor::Check::health)
             ? exit_gate_failed
             : exit_passed;
}

}  // namespace rlbench::commands
