#include <fmt/format.h>

#include "lib/cache/cache.hpp"
#include "lib/commands/commands.hpp"
#include "lib/report/quantities.hpp"

namespace rlbench::commands {

int cache(const CacheOptions& options, const Context& context) {
  const auto size = [](std::uintmax_t bytes) {
    return report::bytes_text(static_cast<std::int64_t>(bytes));
  };
  auto cache = cache::Cache::open();
  if (!options.clear) {
    const auto usage = cache.usage();
    context.say(cache.root().string());
    for (const auto& part : usage.parts) {
      context.say(fmt::format("  {:<12}{:>10}", part.name, size(part.bytes)));
    }
    context.say(fmt::format("  {:<12}{:>10} of {} (RLBENCH_CACHE_LIMIT)", "total",
                            size(usage.total_bytes), size(usage.limit_bytes)));
    return exit_passed;
  }
  const auto removal = cache.clear(options.results_too);
  context.say(fmt::format("Freed {}.", size(removal.freed_bytes)));
  for (const auto& path : removal.in_use) {
    context.say("Kept, because it is in use: " + path.string());
  }
  if (!removal.failed.empty()) {
    throw Error(fmt::format("cannot delete '{}'", removal.failed.front().string()),
                "check who owns it, and delete it by hand");
  }
  return exit_passed;
}

}  // namespace rlbench::commands
