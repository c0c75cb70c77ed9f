find_package(Catch2 3 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(Catch)

add_library(stand_in_driver MODULE apps/gpu/libcuda.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/stand-in")

set(scripted_tests "")
if(RLBENCH_WORKLOADS)
  add_subdirectory(workloads)
  file(GLOB_RECURSE scripted_tests CONFIGURE_DEPENDS workloads/test_*.py)
endif()

if(RLBENCH_CLI)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" lib/*)
  add_library(sandbox STATIC sandbox/sandbox.cpp)
  target_link_libraries(sandbox PUBLIC rlbench::tool Catch2::Catch2)
  add_custom_target(unit_tests)
  foreach(folder IN LISTS folders ITEMS fuzz)
    cmake_path(GET folder FILENAME name)
    rlbench_test(${name} ${folder} sandbox)
    rlbench_compile_together(test_${name})
    add_dependencies(unit_tests test_${name})
  endforeach()

  add_executable(example_worker apps/worker/main.cpp)
  target_link_libraries(example_worker PRIVATE rlbench::harness Threads::Threads)
  add_executable(profiled_worker apps/worker/profiled.cpp)
  target_link_libraries(profiled_worker PRIVATE rlbench::harness Threads::Threads)
  add_executable(gpu_worker apps/gpu/worker.cpp)
  target_link_libraries(gpu_worker PRIVATE rlbench::harness)

  add_subdirectory(apps/docs)

  file(GLOB_RECURSE found CONFIGURE_DEPENDS apps/test_*.py lib/test_*.py scripts/test_*.py)
  list(APPEND scripted_tests ${found})
endif()

# These judge the times of real work, so nothing runs beside them.
set(timed "measuring|peers")

foreach(file IN LISTS scripted_tests)
  cmake_path(RELATIVE_PATH file OUTPUT_VARIABLE name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest ${file})
  set(bin "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "RLBENCH=${bin}/rlbench;RLBENCH_BIN_DIR=${bin}")
  if(name MATCHES "/test_(${timed})\\.py$")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
