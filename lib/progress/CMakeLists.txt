rlbench_library(progress PRIVATE fmt::fmt boost_headers)
