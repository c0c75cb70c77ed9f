rlbench_library(policies PUBLIC rlbench::envs torch::cpu)
