rlbench_library(error PUBLIC fmt::fmt)
