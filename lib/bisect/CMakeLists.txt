rlbench_library(bisect PUBLIC rlbench::project rlbench::report)
