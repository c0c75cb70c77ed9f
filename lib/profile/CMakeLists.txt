rlbench_library(profile PUBLIC rlbench::compare PRIVATE rlbench::revision)
