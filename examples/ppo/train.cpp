// Trains Gymnasium's Hopper with PPO, and prints the return and the speed as it goes.
// Usage: train [SEED] [FRAMES]

#include <ATen/Parallel.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <print>
#include <span>
#include <string>

#include "workloads/envs/gym_tasks.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/objectives/ppo_trainer.hpp"

namespace {

namespace envs = rlbench::envs;

envs::EnvBatch hoppers() {
  return envs::EnvBatch::serial([] { return envs::make_gym_task("Hopper"); }, 8);
}

double sum(std::span<const double> values) {
  return std::ranges::fold_left(values, 0.0, std::plus());
}

double random_return(std::uint64_t seed) {
  auto batch = hoppers();
  envs::RandomPolicy policy(batch.spec());
  policy.seed(batch.seed(seed));
  const auto frames = rollout(batch, policy, 1000, envs::OnDone::reset);
  const auto episodes = std::ranges::count(frames.values<bool>("next.done"), true);
  return sum(frames.values<double>("next.reward")) / static_cast<double>(episodes);
}

void train(std::uint64_t seed, std::int64_t frames) {
  at::set_num_threads(1);
  std::println("random policy: return {:.1f}", random_return(seed));
  rlbench::objectives::PpoTrainer trainer(hoppers(), {.seed = seed});
  const auto start = std::chrono::steady_clock::now();
  while (trainer.frames() < frames) {
    const auto returns = trainer.iterate();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (!returns.empty()) {
      std::println("{} frames: return {:.1f}, SPS: {:.0f}", trainer.frames(),
                   sum(returns) / static_cast<double>(returns.size()),
                   static_cast<double>(trainer.frames()) / time.count());
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  train(argc > 1 ? std::stoull(arguments[1]) : 0, argc > 2 ? std::stoll(arguments[2]) : 200'000);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\nusage: train [SEED] [FRAMES]\n", stderr);
  return 2;
}
