#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/envs/random.hpp"
#include "workloads/replay/segment_tree.hpp"

namespace rlbench::replay {

/// The settings of prioritized sampling. With q = (priority + epsilon)^alpha, a slot is drawn in
/// proportion to q, and then has the importance weight (q / min q)^−beta.
struct Prioritization {
  double alpha = 0.7;
  double beta = 0.5;
  double epsilon = 1e-8;

  /// Throws unless all three settings are finite and not negative.
  void check() const;
};

/// The priorities of a ring of slots, in floats or doubles. A priority must be finite and not
/// negative. A call that throws changes nothing.
template <typename Value>
class Priorities {
 public:
  Priorities(std::int64_t capacity, const Prioritization& settings);

  /// How many slots are filled.
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// The largest priority ever given, and at least 1.
  [[nodiscard]] Value largest() const { return largest_; }

  /// Fills the next slots. Once all are filled, it overwrites the oldest.
  void append(std::span<const Value> priorities);

  /// Sets the priorities of filled slots. Negative indices are skipped, and of repeated ones the
  /// last wins.
  void update(std::span<const std::int64_t> indices, std::span<const Value> priorities);

  void set_beta(double beta);

  /// Draws as many slots as there are `indices`, independently.
  void draw(envs::Random& random, std::span<std::int64_t> indices, std::span<Value> weights) const;

  /// Gives the slots and weights that `draw` would if its random numbers, between 0 and the sum of
  /// all q, were `masses`.
  void locate(std::span<const Value> masses, std::span<std::int64_t> indices,
              std::span<Value> weights) const;

 private:
  void commit();

  Prioritization settings_;
  SumTree<Value> sums_;
  MinTree<Value> minima_;
  std::int64_t size_ = 0;
  std::int64_t next_ = 0;
  Value largest_ = 1;
  // The slots and values that `commit` is to write. They are members so that steady updates
  // allocate nothing.
  std::vector<std::int64_t> staged_slots_;
  std::vector<Value> staged_values_;
};

}  // namespace rlbench::replay
