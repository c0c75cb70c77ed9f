#include "workloads/collectors/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/trajectories/keys.hpp"

namespace rlbench::collectors {
namespace {

using trajectories::ids_key;
using trajectories::mask_key;

void mask_after(std::size_t steps, const Record& batch, const envs::Window& window) {
  const auto frames = static_cast<std::size_t>(batch.frames());
  const std::size_t unfilled = window.steps - steps;
  for (const Field& field : batch.fields()) {
    const auto bytes = batch.bytes(field.key);
    const std::size_t size = bytes.size() / frames;
    for (std::size_t env = 0; env < window.envs; ++env) {
      std::ranges::fill(bytes.subspan(window.frame(env, steps) * size, unfilled * size),
                        std::byte{0});
    }
  }
  const auto ids = batch.values<std::int64_t>(ids_key);
  const auto mask = batch.values<bool>(mask_key);
  for (std::size_t env = 0; env < window.envs; ++env) {
    std::ranges::fill(ids.subspan(window.frame(env, steps), unfilled), -1);
    std::ranges::fill(mask.subspan(window.frame(env, 0), steps), true);
  }
}

}  // namespace

Worker::Worker(envs::EnvBatch envs, std::unique_ptr<envs::Policy> policy)
    : envs_(std::move(envs)),
      policy_(policy ? std::move(policy) : std::make_unique<envs::RandomPolicy>(envs_.spec())),
      episode_ids_(envs_.size()) {}

std::int64_t Worker::steps_for(std::int64_t frames) const {
  if (frames < 1) {
    throw Error(fmt::format("a worker cannot collect {} frames per batch", frames),
                "ask for at least 1");
  }
  return ((frames - 1) / std::ssize(episode_ids_)) + 1;
}

Record Worker::make_batch(const Shape& shape, bool with_mask) const {
  std::vector<Field> extra{{.key = ids_key, .dtype = Dtype::int64}};
  if (with_mask) {
    extra.push_back({.key = mask_key, .dtype = Dtype::boolean});
  }
  return envs::make_transitions(envs_.spec(), shape, extra, next_observations_);
}

std::uint64_t Worker::restart(std::uint64_t seed, IdCounter& ids) {
  const std::uint64_t policy_seed = envs_.seed(seed);
  policy_->seed(policy_seed);
  envs_.end_episodes();
  for (std::int64_t& id : episode_ids_) {
    id = ids++;
  }
  return envs::next_seed(policy_seed);
}

void Worker::fill(const Record& batch, const envs::Window& window, IdCounter& ids,
                  const std::stop_token& stop) {
  const envs::Frames frames(batch, envs_.spec(), window);
  const std::size_t steps = envs_.fill(frames, *policy_, envs::OnDone::reset, stop);
  const auto frame_ids = batch.values<std::int64_t>(ids_key);
  for (std::size_t step = 0; step < steps; ++step) {
    for (std::size_t env = 0; env < window.envs; ++env) {
      frame_ids[window.frame(env, step)] = episode_ids_[env];
      if (frames.next_done(env, step)) {
        episode_ids_[env] = ids++;
      }
    }
  }
  if (batch.contains(mask_key)) {
    mask_after(steps, batch, window);
  }
}

Record Worker::collect(std::int64_t steps, IdCounter& ids, const std::stop_token& stop) {
  Record batch = make_batch(envs_.shape(steps));
  fill(batch, {.envs = envs_.size(), .steps = static_cast<std::size_t>(steps)}, ids, stop);
  return batch;
}

}  // namespace rlbench::collectors
