rlbench_library(replay PUBLIC rlbench::record Threads::Threads PRIVATE rlbench::files)
# Fused multiply-adds would round differently on some processors. Without traps, which nothing
# enables, a loop that chooses between two values can be vectorised.
target_compile_options(rlbench_replay PRIVATE -ffp-contract=off -fno-trapping-math)
