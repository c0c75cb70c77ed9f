# Builds the C++ examples of the README and docs/ into bin/docs.

file(GLOB_RECURSE pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${pages} "${PROJECT_SOURCE_DIR}/README.md" blocks.py extract.py)
execute_process(COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/extract.py"
                        "${CMAKE_CURRENT_BINARY_DIR}"
                OUTPUT_VARIABLE workers COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/docs")
foreach(worker IN LISTS workers)
  add_executable(${worker} "${CMAKE_CURRENT_BINARY_DIR}/${worker}.cpp")
  target_link_libraries(${worker} PRIVATE rlbench::harness)
endforeach()

if(RLBENCH_WORKLOADS)
  add_executable(example_libraries "${CMAKE_CURRENT_BINARY_DIR}/libraries.cpp")
  target_link_libraries(example_libraries PRIVATE rlbench::harness rlbench::workloads)
  # Examples name results that they do not use, and their main() is an ordinary function here.
  target_compile_options(example_libraries PRIVATE -O0 -U_FORTIFY_SOURCE -Wno-unused-variable
                         -Wno-unused-but-set-variable -Wno-shadow -Wno-return-type)
endif()
