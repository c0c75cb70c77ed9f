rlbench_library(record PUBLIC rlbench::error torch::c10)
