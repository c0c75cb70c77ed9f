rlbench_library(report PUBLIC rlbench::compare rlbench::results rlbench::progress
                PRIVATE rlbench::profile rlbench::revision)
