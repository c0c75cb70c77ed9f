rlbench_library(files PUBLIC rlbench::error)
