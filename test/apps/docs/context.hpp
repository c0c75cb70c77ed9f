#pragma once

// What the docs' fragments of C++ take as given: an example without main() is a method of this.

#include <span>

#include "workloads/collectors/sync_collector.hpp"

struct Context {
  rlbench::envs::EnvFactory cheetah;
  rlbench::Record frames;
  std::span<const float> td_errors;
  std::span<const float> values;
  std::span<const float> next_values;
};
