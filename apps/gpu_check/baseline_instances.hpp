#pragma once

// Instantiates `enqueue` for the kernels of baseline.hpp.

#include "apps/gpu_check/baseline.hpp"

namespace rlbench::kernels::runtime {

template void enqueue(const gpu_check::WriteInOrder<float>&, int);
template void enqueue(const gpu_check::WriteInOrder<double>&, int);
template void enqueue(const ForEach<gpu_check::RebuildLevel<float>>&, int);
template void enqueue(const ForEach<gpu_check::RebuildLevel<double>>&, int);

}  // namespace rlbench::kernels::runtime
