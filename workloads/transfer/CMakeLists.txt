rlbench_library(transfer PUBLIC rlbench::kernels rlbench::record)
