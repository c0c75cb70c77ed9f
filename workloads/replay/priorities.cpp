#include "workloads/replay/priorities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include "lib/error/error.hpp"
#include "workloads/replay/power.hpp"

namespace rlbench::replay {
namespace {

// Few enough that the leaves which the scan reached are still in the cache for the weights.
constexpr std::size_t draws_at_once = 512;

/// Finite and not negative.
template <typename Value>
bool usable(Value value) {
  return value >= 0 && value <= std::numeric_limits<Value>::max();
}

void check_lengths(std::size_t indices, std::size_t others, const char* what) {
  if (indices != others) {
    throw Error(fmt::format("there are {} indices but {} {}", indices, others, what),
                "pass one for each index");
  }
}

}  // namespace

void Prioritization::check() const {
  if (!usable(alpha) || !usable(beta) || !usable(epsilon)) {
    throw Error(fmt::format("cannot prioritize with alpha {}, beta {} and epsilon {}", alpha, beta,
                            epsilon),
                "make each of them finite and at least 0");
  }
}

template <typename Value>
Priorities<Value>::Priorities(std::int64_t capacity, const Prioritization& settings)
    : settings_(settings), sums_(capacity), minima_(capacity) {
  settings.check();
}

template <typename Value>
void Priorities<Value>::append(std::span<const Value> priorities) {
  staged_values_.assign(priorities.begin(), priorities.end());
  staged_slots_.resize(priorities.size());
  std::int64_t next = next_;
  for (std::int64_t& slot : staged_slots_) {
    slot = next;
    next = next + 1 == sums_.size() ? 0 : next + 1;
  }
  commit();
  next_ = next;
  size_ = std::min(size_ + std::ssize(priorities), sums_.size());
}

template <typename Value>
void Priorities<Value>::update(std::span<const std::int64_t> indices,
                               std::span<const Value> priorities) {
  check_lengths(indices.size(), priorities.size(), "priorities");
  staged_slots_.resize(indices.size());
  staged_values_.resize(indices.size());
  std::size_t kept = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= size_) {
      throw Error(fmt::format("slot {} is not among the {} that are filled", indices[i], size_),
                  "pass the indices of a sample");
    }
    staged_slots_[kept] = indices[i];
    staged_values_[kept] = priorities[i];
    kept += indices[i] >= 0 ? 1U : 0U;
  }
  staged_slots_.resize(kept);
  staged_values_.resize(kept);
  commit();
}

template <typename Value>
void Priorities<Value>::commit() {
  const auto epsilon = static_cast<Value>(settings_.epsilon);
  Value largest = largest_;
  for (Value& value : staged_values_) {
    if (!usable(value)) {
      throw Error(fmt::format("{} cannot be a priority", value),
                  "pass finite values of at least 0, such as the absolute TD error");
    }
    largest = std::max(largest, value);
    value += epsilon;
  }
  raise_to(std::span(staged_values_), settings_.alpha);
  if (!std::ranges::all_of(staged_values_, usable<Value>)) {
    throw Error(fmt::format("the priority {} overflows under alpha {}", largest, settings_.alpha),
                "scale the priorities down, or keep them in float64");
  }
  sums_.update(staged_slots_, staged_values_);
  minima_.update(staged_slots_, staged_values_);
  largest_ = largest;
}

template <typename Value>
void Priorities<Value>::set_beta(double beta) {
  Prioritization changed = settings_;
  changed.beta = beta;
  changed.check();
  settings_ = changed;
}

template <typename Value>
void Priorities<Value>::draw(envs::Random& random, std::span<std::int64_t> indices,
                             std::span<Value> weights) const {
  check_lengths(indices.size(), weights.size(), "weights");
  const double total = sums_.query(0, size_);
  std::array<Value, draws_at_once> room{};
  for (std::size_t first = 0; first < indices.size(); first += draws_at_once) {
    const std::size_t count = std::min(draws_at_once, indices.size() - first);
    const auto masses = std::span(room).first(count);
    std::ranges::generate(masses, [&] { return static_cast<Value>(random.uniform(0, total)); });
    locate(masses, indices.subspan(first, count), weights.subspan(first, count));
  }
}

template <typename Value>
void Priorities<Value>::locate(std::span<const Value> masses, std::span<std::int64_t> indices,
                               std::span<Value> weights) const {
  check_lengths(indices.size(), masses.size(), "masses");
  check_lengths(indices.size(), weights.size(), "weights");
  if (size_ == 0) {
    throw Error("no slot has a priority yet", "add some before drawing");
  }
  if (!usable(sums_.query(0, size_))) {
    throw Error("the sum of the priorities overflows", "scale them down, or keep them in float64");
  }
  const Value least = minima_.query(0, size_);
  if (least <= 0) {
    throw Error("a priority of 0 leaves the importance weights undefined", "raise epsilon");
  }
  sums_.scan_lower_bound(masses, indices);
  // No filled leaf is zero, so only rounding past the last of them can reach an empty one.
  const std::int64_t last = size_ - 1;
  const Value* const leaves = sums_.leaves().data();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = std::min(indices[i], last);
    weights[i] = leaves[indices[i]] / least;
  }
  raise_to(weights, -settings_.beta);
}

template class Priorities<float>;
template class Priorities<double>;

}  // namespace rlbench::replay
