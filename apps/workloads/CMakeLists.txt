add_executable(rlbench-workloads main.cpp)
target_link_libraries(rlbench-workloads PRIVATE rlbench::benchmarks)

add_executable(rlbench-bare main.cpp bare.cpp)
target_link_libraries(rlbench-bare PRIVATE rlbench::harness rlbench::envs)
if(NOT RLBENCH_TESTS)
  set_target_properties(rlbench-bare PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
