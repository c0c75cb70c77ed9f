#pragma once

// Value estimators. Rewards, state values and end flags go in, and returns or advantages come out.
// This header works on spans; records.hpp has the same functions for a `Record`.

#include <cstddef>
#include <cstdint>
#include <span>

namespace rlbench::value {

/// The shape [rows, steps, width] of a row-major batch. Leading dimensions are multiplied into
/// `rows`. Episodes that are concatenated without padding are one long row.
struct Extents {
  std::size_t rows = 1;
  std::size_t steps = 0;
  std::size_t width = 1;
};

/// What the estimators read, in floats or doubles. A trace ends at `done`, at the end of a row,
/// before padding and where the id changes. There it bootstraps from `next_values`, unless the step
/// is `terminated`. Nothing, not even a NaN, crosses from one trace to another.
template <typename Value>
struct Steps {
  Extents extents;
  std::span<const Value> rewards;
  std::span<const Value> values;  ///< Only GAE reads `values`.
  std::span<const Value> next_values;
  std::span<const bool> done;
  std::span<const bool> terminated;  ///< If this span is empty, `done` takes its place.
  /// The mask is [rows, steps], or empty. Where it is false, the results are 0.
  std::span<const bool> mask;
  std::span<const std::int64_t> ids;  ///< The trajectory ids are [rows, steps], or empty.
};

/// The discount factor and the trace decay, both between 0 and 1.
struct Discount {
  double gamma = 0.99;
  double lambda = 0.95;
};

// The results have the batch's shape and must not overlap anything else. They are the same, bit for
// bit, on every processor and however the episodes are arranged in the batch.

/// Computes the returns G = r + γU, where U is the next value, or 0 if terminated.
template <typename Value>
void td0(const Steps<Value>& steps, double gamma, std::span<Value> returns);

/// Computes the returns G = r + γ((1 − λ)U + λH), where H is U at the end of a trace and otherwise
/// the following G.
template <typename Value>
void td_lambda(const Steps<Value>& steps, const Discount& discount, std::span<Value> returns);

/// Computes the advantages A = r + γU − V + γλA′, where A′ is 0 at the end of a trace and otherwise
/// the following A. The targets are A + V.
template <typename Value>
void gae(const Steps<Value>& steps, const Discount& discount, std::span<Value> advantages,
         std::span<Value> targets);

}  // namespace rlbench::value
