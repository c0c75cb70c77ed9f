#include "workloads/collectors/settings.hpp"

#include <fmt/format.h>

#include <string_view>

#include "lib/error/error.hpp"

namespace rlbench::collectors {
namespace {

void require_positive(std::string_view name, std::optional<std::int64_t> count) {
  if (count && *count < 1) {
    throw Error(fmt::format("{} is {}", name, *count), "ask for at least 1");
  }
}

}  // namespace

void check(const Settings& settings) {
  require_positive("frames_per_batch", settings.frames_per_batch);
  require_positive("trajs_per_batch", settings.trajs_per_batch);
  require_positive("trajs_per_write", settings.trajs_per_write);
  if (settings.traj_format && !settings.trajs_per_batch) {
    throw Error("traj_format is set, but whole episodes are not asked for",
                "set trajs_per_batch to the number of episodes in a batch");
  }
  if (settings.trajs_per_write && !(settings.trajs_per_batch && settings.replay_buffer)) {
    throw Error("trajs_per_write is set, but no whole episodes go to a replay buffer",
                "set replay_buffer and trajs_per_batch too");
  }
}

}  // namespace rlbench::collectors
