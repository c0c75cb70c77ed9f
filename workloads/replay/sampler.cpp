#include "workloads/replay/sampler.hpp"

#include "lib/error/error.hpp"

namespace rlbench::replay {
namespace {

Error no_priorities() {
  return Error("this buffer's sampler has no priorities", "give the buffer a PrioritizedSampler");
}

}  // namespace

void Sampler::update_priority(std::span<const std::int64_t> /*indices*/,
                              std::span<const double> /*priorities*/) {
  throw no_priorities();
}

void Sampler::set_beta(double /*beta*/) { throw no_priorities(); }

}  // namespace rlbench::replay
