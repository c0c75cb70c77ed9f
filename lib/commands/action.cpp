#include "lib/commands/commands.hpp"
#include "lib/github/event.hpp"

namespace rlbench::commands {

int action_step(const ActionOptions& options, const Context& context) {
  // With this, no earlier "Passed" stays up, and no merged report misses the job.
  if (!options.unjudged.empty()) {
    const auto comparison = github::unjudged(context.github, options.device);
    formats::write_verdicts(options.unjudged, comparison,
                            github::metadata_of(context.github, comparison));
  }
  // Otherwise every saved cache would carry all the builds before it.
  if (!options.started.empty()) {
    cache::Cache::open().evict_builds_unused_since(
        std::filesystem::last_write_time(options.started));
  }
  return exit_passed;
}

}  // namespace rlbench::commands
