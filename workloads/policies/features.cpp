#include "workloads/policies/features.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::policies {
namespace {

std::size_t index_of(const envs::Spec& spec, const std::string& key) {
  std::vector<std::string> known(spec.observations.size());
  std::ranges::transform(spec.observations, known.begin(), &Field::key);
  if (const auto found = std::ranges::find(known, key); found != known.end()) {
    return static_cast<std::size_t>(found - known.begin());
  }
  throw Error(fmt::format("the environment does not observe '{}'", key),
              suggest(key, known, fmt::format("its observations are {}", known)));
}

template <typename From, typename To>
To* append(std::span<From> values, To* out) {
  return std::ranges::transform(values, out, [](From value) { return static_cast<To>(value); }).out;
}

}  // namespace

Features::Features(const envs::Spec& spec, const std::vector<std::string>& keys) {
  const auto use = [&](std::size_t index) {
    const Field& field = spec.observations[index];
    sources_.push_back({.index = index, .dtype = field.dtype});
    width_ += static_cast<std::size_t>(
        std::ranges::fold_left(field.shape, std::int64_t{1}, std::multiplies()));
  };
  for (const std::string& key : keys) {
    use(index_of(spec, key));
  }
  for (std::size_t index = 0; keys.empty() && index < spec.observations.size(); ++index) {
    if (const Dtype dtype = spec.observations[index].dtype;
        dtype == Dtype::float32 || dtype == Dtype::float64) {
      use(index);
    }
  }
  if (width_ == 0) {
    throw Error("the environment has no floating-point observation for the network",
                "name the observations that it should get");
  }
}

template <typename Value>
void Features::write(const envs::Frames& frames, std::size_t step, Value* rows) const {
  for (std::size_t env = 0; env < frames.window().envs; ++env) {
    const envs::Observation observation = frames.observation(env, step);
    for (const auto [index, dtype] : sources_) {
      switch (dtype) {
        case Dtype::boolean:
        case Dtype::uint8:
          rows = append(observation.field<std::uint8_t>(index), rows);
          break;
        case Dtype::int64:
          rows = append(observation.field<std::int64_t>(index), rows);
          break;
        case Dtype::float32:
          rows = append(observation.field<float>(index), rows);
          break;
        case Dtype::float64:
          rows = append(observation.field<double>(index), rows);
          break;
      }
    }
  }
}

template void Features::write(const envs::Frames&, std::size_t, float*) const;
template void Features::write(const envs::Frames&, std::size_t, double*) const;

}  // namespace rlbench::policies
