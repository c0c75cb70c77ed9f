rlbench_library(collectors PUBLIC rlbench::envs)
