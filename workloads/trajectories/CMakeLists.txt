rlbench_library(trajectories PUBLIC rlbench::record)
