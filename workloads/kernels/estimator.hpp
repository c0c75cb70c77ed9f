#pragma once

#include <cstdint>

#include "workloads/kernels/memory.hpp"

namespace rlbench::kernels {

/// The estimators' inputs on the device: one value for each frame, in time order.
template <typename Value>
struct Transitions {
  Span<const Value> rewards;
  Span<const Value> values;  ///< Only GAE reads `values`.
  Span<const Value> next_values;
  Span<const bool> done;
  Span<const bool> terminated;
  /// The frames are rows of this many steps, and no trace crosses a row's end. 0 means one row, as
  /// for unpadded trajectories.
  std::int64_t steps = 0;
};

/// The function x -> offset + scale x, which takes an estimate to that of an earlier frame.
template <typename Value>
struct alignas(2 * sizeof(Value)) Affine {
  Value offset;
  Value scale;
};

/// Computes value estimates as a segmented reverse scan, in float or double. It owns the scan's
/// workspace. Methods queue their work and return. Equal inputs give equal bits.
template <typename Value>
class Estimator {
 public:
  Estimator(Value gamma, Value lambda) : gamma_(gamma), lambda_(lambda) {}

  void gae(const Transitions<Value>& batch, Span<Value> advantages, Span<Value> targets);

  /// Computes the TD(lambda) returns. With a lambda of 0 they are those of TD(0).
  void td_lambda(const Transitions<Value>& batch, Span<Value> returns);

 private:
  void scan(const Transitions<Value>& batch, Value* estimates, Value* targets);

  Value gamma_;
  Value lambda_;
  Buffer<Affine<Value>> tile_maps_;
  Buffer<Value> carries_;
};

}  // namespace rlbench::kernels
