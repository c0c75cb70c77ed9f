#include "workloads/kernels/cuda/enqueue.cuh"
#include "workloads/kernels/instances.hpp"
