#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "workloads/envs/env.hpp"
#include "workloads/record/record.hpp"

namespace rlbench::envs {

enum class NextObservations : std::uint8_t { kept, omitted };

/// Returns a record with room for transitions and for the `extra` fields. Its flags are false, and
/// all its other values are uninitialised.
[[nodiscard]] Record make_transitions(const Spec& spec, const Shape& shape,
                                      std::span<const Field> extra = {},
                                      NextObservations next = NextObservations::kept);

/// The frames of a record, counted in row-major order, that a batch of environments fill.
struct Window {
  std::size_t envs = 1;
  std::size_t steps = 0;
  std::size_t first = 0;
  std::size_t env_stride = steps;

  [[nodiscard]] std::size_t frame(std::size_t env, std::size_t step) const {
    return first + (env * env_stride) + step;
  }
};

/// Raw access to a window of a record from `make_transitions`. The keys are looked up once, here,
/// so that a step allocates nothing and calls nothing in LibTorch. Threads may write at once for
/// different environments.
class Frames {
 public:
  /// `spec` must outlive this object.
  Frames(Record record, const Spec& spec, const Window& window);

  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Spec& spec() const { return *spec_; }
  [[nodiscard]] const Window& window() const { return window_; }

  [[nodiscard]] Observation observation(std::size_t env, std::size_t step) const {
    return {observations_, window_.frame(env, step)};
  }
  [[nodiscard]] bool has_next_observations() const { return !next_observations_.empty(); }
  [[nodiscard]] Observation next_observation(std::size_t env, std::size_t step) const {
    return {next_observations_, window_.frame(env, step)};
  }
  [[nodiscard]] std::span<double> action(std::size_t env, std::size_t step) const {
    return actions_.at<double>(window_.frame(env, step));
  }
  [[nodiscard]] bool next_done(std::size_t env, std::size_t step) const {
    return done_[window_.frame(env, step)];
  }

  void set_outcome(std::size_t env, std::size_t step, const Outcome& outcome) const {
    const std::size_t frame = window_.frame(env, step);
    rewards_[frame] = outcome.reward;
    // Several environments' flags can share a cache line, so the usual false is not written again.
    if (outcome.done()) {
      done_[frame] = true;
      terminated_[frame] = outcome.terminated;
      truncated_[frame] = outcome.truncated;
    }
  }

 private:
  Record record_;
  const Spec* spec_;
  Window window_;
  std::vector<Column> observations_;
  std::vector<Column> next_observations_;
  Column actions_;
  std::span<double> rewards_;
  std::span<bool> done_;
  std::span<bool> terminated_;
  std::span<bool> truncated_;
};

}  // namespace rlbench::envs
