rlbench_library(init PUBLIC rlbench::revision)
