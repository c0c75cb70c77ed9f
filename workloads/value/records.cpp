#include "workloads/value/records.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"

namespace rlbench::value {
namespace {

constexpr std::string_view reward_key = "next.reward";
constexpr const char* advantage_key = "advantage";
constexpr const char* target_key = "value_target";

template <typename Value>
std::span<const Value> if_present(const Record& frames, std::string_view key) {
  return frames.contains(key) ? frames.values<Value>(key) : std::span<Value>();
}

const Field& reward_field(const Record& frames) {
  const auto found = std::ranges::find(frames.fields(), reward_key, &Field::key);
  if (found == frames.fields().end() || frames.shape().empty()) {
    throw Error("value estimates need frames with 'next.reward' and a time dimension",
                "pass a rollout or a collector's batch");
  }
  return *found;
}

Extents extents_of(const Record& frames) {
  const auto product = [](std::span<const std::int64_t> shape) {
    std::size_t result = 1;
    for (const std::int64_t extent : shape) {
      result *= static_cast<std::size_t>(extent);
    }
    return result;
  };
  const std::size_t width = product(reward_field(frames).shape);
  const std::span shape(frames.shape());
  return {.rows = product(shape.first(shape.size() - 1)),
          .steps = static_cast<std::size_t>(shape.back()),
          .width = width};
}

/// Rewards of the other precision are copied to `converted`, which must outlive the result.
template <typename Value>
Steps<Value> steps_of(const Record& frames, std::span<const Value> next_values,
                      std::vector<Value>& converted) {
  using Other = std::conditional_t<std::is_same_v<Value, float>, double, float>;
  std::span<const Value> rewards;
  if (reward_field(frames).dtype == dtype_of<Other>()) {
    const auto stored = frames.values<Other>(reward_key);
    converted.resize(stored.size());
    std::ranges::transform(stored, converted.begin(),
                           [](Other reward) { return static_cast<Value>(reward); });
    rewards = converted;
  } else {
    rewards = frames.values<Value>(reward_key);
  }
  return {.extents = extents_of(frames),
          .rewards = rewards,
          .next_values = next_values,
          .done = frames.values<bool>("next.done"),
          .terminated = if_present<bool>(frames, "next.terminated"),
          .mask = if_present<bool>(frames, "collector.mask"),
          .ids = if_present<std::int64_t>(frames, "collector.traj_ids")};
}

Record results_for(const Record& frames, Dtype dtype, std::initializer_list<const char*> keys) {
  std::vector<Field> fields;
  for (const char* key : keys) {
    fields.push_back({.key = key, .dtype = dtype, .shape = reward_field(frames).shape});
  }
  return {frames.shape(), std::move(fields)};
}

}  // namespace

template <typename Value>
Record td0(const Record& frames, std::span<const Value> next_values, double gamma) {
  Record result = results_for(frames, dtype_of<Value>(), {target_key});
  std::vector<Value> rewards;
  td0(steps_of(frames, next_values, rewards), gamma, result.values<Value>(target_key));
  return result;
}

template <typename Value>
Record td_lambda(const Record& frames, std::span<const Value> next_values,
                 const Discount& discount) {
  Record result = results_for(frames, dtype_of<Value>(), {target_key});
  std::vector<Value> rewards;
  td_lambda(steps_of(frames, next_values, rewards), discount, result.values<Value>(target_key));
  return result;
}

template <typename Value>
Record gae(const Record& frames, std::span<const Value> values, std::span<const Value> next_values,
           const Discount& discount) {
  Record result = results_for(frames, dtype_of<Value>(), {advantage_key, target_key});
  std::vector<Value> rewards;
  Steps<Value> steps = steps_of(frames, next_values, rewards);
  steps.values = values;
  gae(steps, discount, result.values<Value>(advantage_key), result.values<Value>(target_key));
  return result;
}

template Record td0(const Record&, std::span<const float>, double);
template Record td0(const Record&, std::span<const double>, double);
template Record td_lambda(const Record&, std::span<const float>, const Discount&);
template Record td_lambda(const Record&, std::span<const double>, const Discount&);
template Record gae(const Record&, std::span<const float>, std::span<const float>, const Discount&);
template Record gae(const Record&, std::span<const double>, std::span<const double>,
                    const Discount&);

}  // namespace rlbench::value
