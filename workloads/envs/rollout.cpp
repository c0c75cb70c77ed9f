#include "workloads/envs/rollout.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"

namespace rlbench::envs {

Record rollout(EnvBatch& envs, Policy& policy, std::int64_t steps, OnDone on_done) {
  if (steps < 1) {
    throw Error(fmt::format("a rollout cannot have {} steps", steps), "ask for at least 1");
  }
  Record record = make_transitions(envs.spec(), envs.shape(steps));
  const Frames frames(record, envs.spec(),
                      {.envs = envs.size(), .steps = static_cast<std::size_t>(steps)});
  envs.end_episodes();
  policy.begin_rollout();
  try {
    const auto taken = static_cast<std::int64_t>(envs.fill(frames, policy, on_done));
    if (taken < steps) {
      record = record.first_steps(taken);
    }
  } catch (...) {
    policy.end_rollout(Record());
    throw;
  }
  policy.end_rollout(record);
  return record;
}

}  // namespace rlbench::envs
