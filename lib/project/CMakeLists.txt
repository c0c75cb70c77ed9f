rlbench_library(project PUBLIC rlbench::compare rlbench::revision)
