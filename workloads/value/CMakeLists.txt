rlbench_library(value PUBLIC rlbench::record)
# Fused multiply-adds would round differently on some processors. Without traps, which nothing
# enables, a loop that chooses between two values can be vectorised.
target_compile_options(rlbench_value PRIVATE -ffp-contract=off -fno-trapping-math)
