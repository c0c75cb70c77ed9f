// The flags of the subcommands that set things up or clean them: init, doctor and cache.

#include "apps/rlbench/flags.hpp"

namespace rlbench::cli {

Action define_init(CLI::App& command) {
  const auto options = std::make_shared<commands::InitOptions>();
  option(command, "--action", "OWNER/NAME@REF", options->action,
         "The repository and revision of rlbench, for the workflow");
  command.add_flag(
      "--check", options->check,
      "Also build and run each benchmark once; exit with 1 if a pull request would fail");
  command.footer(
      "It recognises suites for pytest-benchmark, pytest-codspeed, asv and Go; CMake programs "
      "that\n"
      "use Google Benchmark, Catch2 or rlbench's harness; Gymnasium environments; MJCF models; "
      "and\n"
      "training scripts that print their steps per second. It overwrites nothing.");
  return calling(commands::init, options);
}

Action define_doctor(CLI::App& command) {
  const auto options = std::make_shared<commands::DoctorOptions>();
  declare_budget(command, options->budget_seconds);
  command.add_flag("--serve", options->serve)->group("");
  command.add_flag("--gpus", options->gpus)->group("");
  command.footer(
      "Examples:\n"
      "  rlbench doctor                 measures noise for 15 seconds\n"
      "  rlbench doctor --budget 60     for a steadier estimate\n"
      "\n"
      "Exits with 1 when something that comparisons need is broken.");
  return calling(commands::doctor, options);
}

Action define_cache(CLI::App& command) {
  const auto options = std::make_shared<commands::CacheOptions>();
  command.footer(
      "Examples:\n"
      "  rlbench cache info               where it is, and what takes the room\n"
      "  rlbench cache clear              delete all that can be made again\n"
      "  rlbench cache clear --results    and the reports of runs without --output");
  command.require_subcommand(0, 1);
  command.add_subcommand("info", "Show its place and size (the default)");
  auto* clear = command.add_subcommand("clear", "Delete all that is not in use");
  clear->add_flag("--results", options->results_too, "Also delete the reports kept in the cache");
  clear->final_callback([options] { options->clear = true; });
  return calling(commands::cache, options);
}

Action define_action_step(CLI::App& command) {
  const auto options = std::make_shared<commands::ActionOptions>();
  command.group("");  // Only scripts/action calls it, so the help leaves it out.
  command.add_option("--record-unjudged", options->unjudged);
  command.add_option("--device", options->device);
  command.add_option("--evict-builds-unused-since", options->started);
  return calling(commands::action_step, options);
}

}  // namespace rlbench::cli
