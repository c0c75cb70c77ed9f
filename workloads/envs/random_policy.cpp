#include "workloads/envs/random_policy.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"

namespace rlbench::envs {

void RandomPolicy::act(const Frames& frames, std::size_t step) {
  for (std::size_t env = 0; env < frames.window().envs; ++env) {
    const auto action = frames.action(env, step);
    if (action.size() != bounds_.size()) {
      throw Error(fmt::format("the policy draws {} actions, but the environment takes {}",
                              bounds_.size(), action.size()),
                  "make the policy from this environment's spec");
    }
    for (std::size_t index = 0; index < action.size(); ++index) {
      action[index] = random_.uniform(bounds_[index].low, bounds_[index].high);
    }
  }
}

}  // namespace rlbench::envs
