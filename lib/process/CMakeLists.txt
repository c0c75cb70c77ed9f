rlbench_library(process PUBLIC rlbench::files)
