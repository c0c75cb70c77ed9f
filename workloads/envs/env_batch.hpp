#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include "workloads/envs/env.hpp"
#include "workloads/envs/frames.hpp"
#include "workloads/envs/policy.hpp"
#include "workloads/threads/pinned_thread_pool.hpp"

namespace rlbench::envs {

enum class OnDone : std::uint8_t {
  stop,   ///< End after the first step at which any environment is done.
  reset,  ///< Reset that environment alone, which takes no frame, and go on.
};

/// Environments that step together, with the policy called between the steps. They start as if
/// seeded with 0.
class EnvBatch {
 public:
  /// Makes a batch of one environment, whose records have no dimension for the environment.
  [[nodiscard]] static EnvBatch single(std::unique_ptr<Env> env);

  /// Steps `count` environments in a loop on the calling thread.
  [[nodiscard]] static EnvBatch serial(const EnvFactory& make, std::int64_t count);

  /// Gives the results of `serial`, on up to a thread per core that the calling thread may use.
  [[nodiscard]] static EnvBatch parallel(const EnvFactory& make, std::int64_t count);

  [[nodiscard]] const Spec& spec() const { return slots_.front().env->spec(); }
  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  [[nodiscard]] std::size_t threads() const { return pool_->threads(); }

  /// The leading dimensions of a record of `steps` steps: [steps] or [size, steps].
  [[nodiscard]] Shape shape(std::int64_t steps) const;

  /// The first environment gets `seed`, and each other a seed derived from the one before. Returns
  /// the next of that series, for the policy or for another batch.
  std::uint64_t seed(std::uint64_t seed);

  /// Makes the next `fill` begin with a reset of every environment.
  void end_episodes();

  /// Continues the episodes into `frames`, and returns the number of steps written: at least one,
  /// even if stopped. An environment that is done at the window's last step is not reset until the
  /// next call. After an exception, call `end_episodes`.
  std::size_t fill(const Frames& frames, Policy& policy, OnDone on_done,
                   const std::stop_token& stop = {});

 private:
  struct alignas(threads::cache_line) EnvSlot {
    std::unique_ptr<Env> env;
    bool done = true;

    void begin_frame(Observation out);
  };

  EnvBatch(const EnvFactory& make, std::int64_t count, std::size_t max_threads);

  std::vector<EnvSlot> slots_;
  bool has_env_dimension_ = true;
  std::unique_ptr<threads::PinnedThreadPool> pool_;
};

}  // namespace rlbench::envs
