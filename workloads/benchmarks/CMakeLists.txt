# Nothing refers to a registration, so the linker would leave it in a static library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(policies|objectives)\\.cpp$")
add_library(rlbench_benchmarks OBJECT ${sources})
add_library(rlbench::benchmarks ALIAS rlbench_benchmarks)
target_link_libraries(rlbench_benchmarks PUBLIC rlbench::harness rlbench::workloads)
rlbench_compile_together(rlbench_benchmarks)

add_library(rlbench_policy_benchmarks OBJECT policies.cpp objectives.cpp)
add_library(rlbench::policy_benchmarks ALIAS rlbench_policy_benchmarks)
target_link_libraries(rlbench_policy_benchmarks PUBLIC rlbench::harness rlbench::objectives
                                                       rlbench::transfer)
rlbench_compile_together(rlbench_policy_benchmarks)
