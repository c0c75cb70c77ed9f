rlbench_library(doctor PUBLIC rlbench::compare PRIVATE rlbench::devices rlbench::harness rlbench::project)
