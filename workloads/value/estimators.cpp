#include "workloads/value/estimators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "lib/error/error.hpp"
#include "workloads/value/scan.hpp"

namespace rlbench::value {
namespace {

/// Loops over bools are vectorised only when they are read as bytes.
std::span<const std::uint8_t> as_bytes(std::span<const bool> flags) {
  return {reinterpret_cast<const std::uint8_t*>(flags.data()), flags.size()};
}

void check_size(const char* name, std::size_t size, const Extents& extents) {
  std::size_t needed = 0;
  if (__builtin_mul_overflow(extents.rows, extents.steps, &needed) ||
      __builtin_mul_overflow(needed, extents.width, &needed) || size != needed) {
    throw Error(fmt::format("'{}' has {} elements, which is not {} × {} × {}", name, size,
                            extents.rows, extents.steps, extents.width),
                "give every input and result the shape of the batch");
  }
}

void check_fraction(const char* name, double value) {
  if (const bool within = value >= 0 && value <= 1; !within) {
    throw Error(fmt::format("{} cannot be {}", name, value), "choose a value from 0 to 1");
  }
}

template <typename Value>
void check(const Steps<Value>& steps, const Discount& discount) {
  check_fraction("gamma", discount.gamma);
  check_fraction("lambda", discount.lambda);
  check_size("rewards", steps.rewards.size(), steps.extents);
  check_size("next_values", steps.next_values.size(), steps.extents);
  check_size("done", steps.done.size(), steps.extents);
  if (!steps.terminated.empty()) {
    check_size("terminated", steps.terminated.size(), steps.extents);
  }
  const Extents frames{.rows = steps.extents.rows, .steps = steps.extents.steps};
  if (!steps.mask.empty()) {
    check_size("mask", steps.mask.size(), frames);
  }
  if (!steps.ids.empty()) {
    check_size("ids", steps.ids.size(), frames);
  }
}

/// Calls `visit(frame, element)` for each element of the first `frames` frames.
template <typename Visit>
void for_each_element(std::size_t frames, std::size_t width, Visit visit) {
  if (width == 1) {  // Apart, so that it is vectorised along time.
    for (std::size_t frame = 0; frame < frames; ++frame) {
      visit(frame, frame);
    }
    return;
  }
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (std::size_t element = frame * width; element < (frame + 1) * width; ++element) {
      visit(frame, element);
    }
  }
}

/// 1 for each element that is the last of its trace, and otherwise 0.
template <typename Value>
std::vector<std::uint8_t> trace_ends(const Steps<Value>& steps) {
  const auto done = as_bytes(steps.done);
  std::vector<std::uint8_t> result(done.begin(), done.end());
  if (result.empty()) {
    return result;
  }
  const auto [rows, length, width] = steps.extents;
  const std::span ends(result);
  for (std::size_t row = 1; row <= rows; ++row) {
    std::ranges::fill(ends.first(row * length * width).last(width), 1);
  }
  if (const auto mask = as_bytes(steps.mask); !mask.empty()) {
    for_each_element(mask.size() - 1, width, [=](std::size_t frame, std::size_t element) {
      ends[element] |= static_cast<std::uint8_t>(mask[frame + 1] == 0);
    });
  }
  if (const auto ids = steps.ids; !ids.empty()) {
    for_each_element(ids.size() - 1, width, [=](std::size_t frame, std::size_t element) {
      ends[element] |= static_cast<std::uint8_t>(ids[frame] != ids[frame + 1]);
    });
  }
  return result;
}

/// Sets each result to `formula(element, r, U)`.
template <typename Value, typename Formula>
void fill(const Steps<Value>& steps, std::span<Value> results, Formula formula) {
  const auto rewards = steps.rewards;
  const auto next_values = steps.next_values;
  const auto terminated = as_bytes(steps.terminated.empty() ? steps.done : steps.terminated);
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = formula(i, rewards[i], zero_if(terminated[i], next_values[i]));
  }
}

template <typename Value>
void clear_padding(const Steps<Value>& steps, std::span<Value> results) {
  const auto mask = as_bytes(steps.mask);
  for_each_element(mask.size(), steps.extents.width, [=](std::size_t frame, std::size_t element) {
    results[element] = zero_if(static_cast<std::uint8_t>(mask[frame] ^ 1U), results[element]);
  });
}

}  // namespace

template <typename Value>
void td0(const Steps<Value>& steps, double gamma, std::span<Value> returns) {
  check(steps, {.gamma = gamma});
  check_size("returns", returns.size(), steps.extents);
  fill(steps, returns,
       [factor = static_cast<Value>(gamma)](std::size_t /*element*/, Value reward, Value next) {
         return reward + (factor * next);
       });
  clear_padding(steps, returns);
}

template <typename Value>
void td_lambda(const Steps<Value>& steps, const Discount& discount, std::span<Value> returns) {
  check(steps, discount);
  check_size("returns", returns.size(), steps.extents);
  const auto ends = trace_ends(steps);
  const auto at_end = static_cast<Value>(discount.gamma);
  const auto within = static_cast<Value>(discount.gamma * (1 - discount.lambda));
  fill(steps, returns, [=, end = ends.data()](std::size_t element, Value reward, Value next) {
    return reward + ((end[element] != 0 ? at_end : within) * next);
  });
  scan_backwards<Value>(returns, ends, static_cast<Value>(discount.gamma * discount.lambda),
                        steps.extents.width);
  clear_padding(steps, returns);
}

template <typename Value>
void gae(const Steps<Value>& steps, const Discount& discount, std::span<Value> advantages,
         std::span<Value> targets) {
  check(steps, discount);
  check_size("values", steps.values.size(), steps.extents);
  check_size("advantages", advantages.size(), steps.extents);
  check_size("targets", targets.size(), steps.extents);
  const auto values = steps.values;
  const auto gamma = static_cast<Value>(discount.gamma);
  fill(steps, advantages, [=](std::size_t element, Value reward, Value next) {
    return reward + (gamma * next) - values[element];
  });
  scan_backwards<Value>(advantages, trace_ends(steps),
                        static_cast<Value>(discount.gamma * discount.lambda), steps.extents.width);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i] = advantages[i] + values[i];
  }
  clear_padding(steps, advantages);
  clear_padding(steps, targets);
}

template void td0(const Steps<float>&, double, std::span<float>);
template void td0(const Steps<double>&, double, std::span<double>);
template void td_lambda(const Steps<float>&, const Discount&, std::span<float>);
template void td_lambda(const Steps<double>&, const Discount&, std::span<double>);
template void gae(const Steps<float>&, const Discount&, std::span<float>, std::span<float>);
template void gae(const Steps<double>&, const Discount&, std::span<double>, std::span<double>);

}  // namespace rlbench::value
