#include "workloads/envs/env_batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/envs/random.hpp"

namespace rlbench::envs {

EnvBatch::EnvBatch(const EnvFactory& make, std::int64_t count, std::size_t max_threads) {
  if (count < 1) {
    throw Error(fmt::format("a batch cannot have {} environments", count), "ask for at least 1");
  }
  for (std::int64_t index = 0; index < count; ++index) {
    slots_.push_back({.env = make()});
    if (!slots_.back().env || slots_.back().env->spec() != spec()) {
      throw Error(fmt::format("environment {} of the batch is null or unlike the first", index),
                  "give all of them the same observations and actions");
    }
  }
  pool_ = std::make_unique<threads::PinnedThreadPool>(size(), max_threads);
  seed(0);
}

EnvBatch EnvBatch::single(std::unique_ptr<Env> env) {
  EnvBatch batch([&env] { return std::move(env); }, 1, 1);
  batch.has_env_dimension_ = false;
  return batch;
}

EnvBatch EnvBatch::serial(const EnvFactory& make, std::int64_t count) { return {make, count, 1}; }

EnvBatch EnvBatch::parallel(const EnvFactory& make, std::int64_t count) {
  return {make, count, std::numeric_limits<std::size_t>::max()};
}

Shape EnvBatch::shape(std::int64_t steps) const {
  return has_env_dimension_ ? Shape{std::ssize(slots_), steps} : Shape{steps};
}

std::uint64_t EnvBatch::seed(std::uint64_t seed) {
  for (const EnvSlot& slot : slots_) {
    slot.env->seed(seed);
    seed = next_seed(seed);
  }
  return seed;
}

void EnvBatch::end_episodes() {
  for (EnvSlot& slot : slots_) {
    slot.done = true;
  }
}

void EnvBatch::EnvSlot::begin_frame(Observation out) {
  if (done) {
    (*env).reset();
    done = false;
  }
  env->observe(out);
}

std::size_t EnvBatch::fill(const Frames& frames, Policy& policy, OnDone on_done,
                           const std::stop_token& stop) {
  const Window& window = frames.window();
  if (window.envs != size()) {
    throw Error(fmt::format("the window is for {} environments, not {}", window.envs, size()),
                "make it with the batch's size");
  }
  const auto pin = pool_->pin_caller();
  pool_->for_each([&](std::size_t env) { slots_[env].begin_frame(frames.observation(env, 0)); });

  for (std::size_t step = 0; step < window.steps; ++step) {
    policy.act(frames, step);
    // The step, a reset if one is due and the next frame's observation share one `for_each`.
    const bool last = step + 1 == window.steps;
    pool_->for_each([this, &frames, step, last, on_done](std::size_t env) {
      EnvSlot& slot = slots_[env];
      const Outcome outcome = slot.env->step(frames.action(env, step));
      if (frames.has_next_observations()) {
        slot.env->observe(frames.next_observation(env, step));
      }
      frames.set_outcome(env, step, outcome);
      slot.done = outcome.done();
      if (!last && (!slot.done || on_done == OnDone::reset)) {
        slot.begin_frame(frames.observation(env, step + 1));
      }
    });
    if (stop.stop_requested() ||
        (on_done == OnDone::stop && std::ranges::any_of(slots_, &EnvSlot::done))) {
      return step + 1;
    }
  }
  return window.steps;
}

}  // namespace rlbench::envs
