add_executable(rlbench-workloads main.cpp)
target_link_libraries(rlbench-workloads PRIVATE rlbench::benchmarks)

add_executable(rlbench-policies main.cpp)
target_link_libraries(rlbench-policies PRIVATE rlbench::policy_benchmarks)

add_executable(rlbench-bare cpu_main.cpp bare.cpp)
target_link_libraries(rlbench-bare PRIVATE rlbench::harness rlbench::envs)

add_executable(rlbench-scaling cpu_main.cpp scaling.cpp)
target_link_libraries(rlbench-scaling PRIVATE rlbench::harness rlbench::collectors rlbench::replay)
if(NOT RLBENCH_TESTS)
  set_target_properties(rlbench-bare rlbench-scaling PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
