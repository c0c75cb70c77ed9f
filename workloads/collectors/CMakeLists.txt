rlbench_library(collectors PUBLIC rlbench::envs rlbench::trajectories PRIVATE rlbench::replay)
