# Compiler settings, and the functions that declare a library or a test from a folder.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
# With aligned functions, an edit to one function moves no other within its cache lines.
add_compile_options(-falign-functions=64)
if(RLBENCH_WERROR)
  add_compile_options(-Werror)
endif()
if(RLBENCH_SANITIZERS)
  add_compile_options(-fsanitize=${RLBENCH_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RLBENCH_SANITIZERS})
endif()

# Makes rlbench::<name> from the sources in the current folder.
# The remaining arguments go to target_link_libraries.
function(rlbench_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(rlbench_${name} STATIC ${sources})
  add_library(rlbench::${name} ALIAS rlbench_${name})
  target_include_directories(rlbench_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  target_compile_features(rlbench_${name} PUBLIC cxx_std_23)
  target_link_libraries(rlbench_${name} ${ARGN})
  rlbench_compile_together(rlbench_${name})
endfunction()

# Compiles the sources of `target` as one unit. Most of a file's compile time goes to headers and
# templates that its neighbours share.
function(rlbench_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                             UNITY_BUILD_RELOCATABLE ON)
endfunction()

# Makes the Catch2 program test_<name> from the sources in `folder` and below, linked to the
# remaining arguments. Its cases become tests called "<name>: <case>".
function(rlbench_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE Catch2::Catch2WithMain rapidcheck ${ARGN})
  target_compile_definitions(test_${name} PRIVATE RLBENCH_TEST_DIR="${PROJECT_SOURCE_DIR}/test")
  # Property tests draw the same cases on every run.
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 300 LABELS unit)
endfunction()
