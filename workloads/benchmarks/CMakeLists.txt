# Nothing refers to a registration, so the linker would leave it in a static library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rlbench_benchmarks OBJECT ${sources})
add_library(rlbench::benchmarks ALIAS rlbench_benchmarks)
target_link_libraries(rlbench_benchmarks PUBLIC rlbench::harness rlbench::workloads)
