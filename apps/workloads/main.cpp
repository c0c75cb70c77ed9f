#include <rlbench/harness.hpp>

#include "workloads/kernels/trees.hpp"

namespace {

void launch_a_kernel() {
  const rlbench::kernels::Trees<float> cleared(1);
  rlbench::kernels::runtime::synchronize();
}

}  // namespace

int main() {
  return rlbench::serve({.cuda = rlbench::kernels::runtime::built(), .try_gpu = launch_a_kernel});
}
