rlbench_library(objectives PUBLIC rlbench::policies rlbench::collectors rlbench::value)
