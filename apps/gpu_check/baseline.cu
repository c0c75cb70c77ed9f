#include "workloads/kernels/cuda/enqueue.cuh"
// The instances come after the definition.
#include "apps/gpu_check/baseline_instances.hpp"
