rlbench_library(threads PUBLIC rlbench::error Threads::Threads)
