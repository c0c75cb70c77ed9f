#pragma once

// Environments, and the loops that step them. An `Env` takes an action, and gives observations, a
// reward and end flags. An `EnvBatch` steps several under a `Policy`, and `rollout` returns their
// transitions as a `Record`.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "workloads/record/record.hpp"
#include "workloads/threads/cache_line.hpp"

namespace rlbench::envs {

struct Bounds {
  double low = -1;
  double high = 1;

  bool operator==(const Bounds&) const = default;
};

struct Spec {
  std::vector<Field> observations;
  std::vector<Bounds> actions;

  bool operator==(const Spec&) const = default;
};

struct Outcome {
  double reward = 0;
  bool terminated = false;
  bool truncated = false;

  [[nodiscard]] bool done() const { return terminated || truncated; }
};

/// The memory of one tensor of a record.
struct Column {
  std::byte* start = nullptr;
  std::size_t frame_bytes = 0;

  template <typename Value>
  [[nodiscard]] std::span<Value> at(std::size_t frame) const {
    return {reinterpret_cast<Value*>(start + (frame * frame_bytes)), frame_bytes / sizeof(Value)};
  }
};

/// The observations of one frame, in place in their tensors.
class Observation {
 public:
  Observation(std::span<const Column> columns, std::size_t frame)
      : columns_(columns), frame_(frame) {}

  /// Returns the values of field `index` of `Spec::observations`, whose type is `Value`. Neither is
  /// checked.
  template <typename Value>
  [[nodiscard]] std::span<Value> field(std::size_t index) const {
    return columns_[index].at<Value>(frame_);
  }

 private:
  std::span<const Column> columns_;
  std::size_t frame_;
};

/// One environment. It is called by one thread at a time, though not always the same one.
class alignas(threads::cache_line) Env {
 public:
  Env() = default;
  Env(const Env&) = delete;
  Env& operator=(const Env&) = delete;
  Env(Env&&) = delete;
  Env& operator=(Env&&) = delete;
  virtual ~Env() = default;

  [[nodiscard]] virtual const Spec& spec() const = 0;
  virtual void seed(std::uint64_t seed) = 0;
  virtual void reset() = 0;
  virtual Outcome step(std::span<const double> action) = 0;

  /// Writes every field of the spec. It may be called more than once for the same state.
  virtual void observe(Observation out) const = 0;
};

using EnvFactory = std::function<std::unique_ptr<Env>()>;

}  // namespace rlbench::envs
