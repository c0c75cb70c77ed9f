#pragma once

#include <cuda_runtime_api.h>

namespace rlbench::kernels::runtime {

/// Throws "cannot <action>: <cause>" unless `status` is success. A fault in a kernel shows at a
/// later call.
void check(cudaError_t status, const char* action);

}  // namespace rlbench::kernels::runtime
