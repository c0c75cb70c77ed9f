rlbench_library(envs PUBLIC rlbench::physics rlbench::record rlbench::threads)
