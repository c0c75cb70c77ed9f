#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "workloads/envs/frames.hpp"

namespace rlbench::policies {

/// Flattens and joins observations into a row for each environment.
class Features {
 public:
  /// `keys` are the observations to use, in order. An empty list means all floating-point ones.
  Features(const envs::Spec& spec, const std::vector<std::string>& keys);

  [[nodiscard]] std::size_t width() const { return width_; }

  /// Writes the observations at `step` to `rows`, which is [environments, width], of float or
  /// double.
  template <typename Value>
  void write(const envs::Frames& frames, std::size_t step, Value* rows) const;

 private:
  struct Source {
    std::size_t index = 0;  ///< The field's index in the spec's observations.
    Dtype dtype = Dtype::float64;
  };

  std::vector<Source> sources_;
  std::size_t width_ = 0;
};

}  // namespace rlbench::policies
