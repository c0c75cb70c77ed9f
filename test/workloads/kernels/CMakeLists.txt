# The kernels' code is instantiated in the emulator alone, so it is all that needs the sanitizers.
function(add_emulator name)
  add_library(${name} OBJECT emulator.cpp)
  target_link_libraries(${name} PUBLIC rlbench::kernels)
  if(NOT RLBENCH_SANITIZERS MATCHES "thread")
    target_compile_options(${name} PRIVATE -O1 -fsanitize=address,undefined
                                           -fno-sanitize-recover=all)
    target_link_options(${name} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

add_emulator(emulator)
rlbench_test(kernels cases emulator rlbench_kernel_checks rlbench::replay rlbench::trajectories
             rlbench::transfer rlbench::value)

add_executable(emulated-gpu-check)
target_link_libraries(emulated-gpu-check PRIVATE rlbench_gpu_check rlbench_kernel_checks emulator)
add_test(NAME "kernels: the check program passes on the emulator"
         COMMAND emulated-gpu-check --quick)

add_executable(emulated-workloads "${PROJECT_SOURCE_DIR}/apps/workloads/main.cpp")
target_link_libraries(emulated-workloads PRIVATE rlbench::benchmarks emulator)

# The check program, over copies of the kernels that each have an indexing fault.
add_emulator(faulty_emulator)
target_include_directories(faulty_emulator BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/faulty")
add_executable(faulty-gpu-check)
target_link_libraries(faulty-gpu-check PRIVATE rlbench_gpu_check rlbench_kernel_checks
                                               faulty_emulator)

function(plant_fault check header right wrong symptom)
  set(original "${PROJECT_SOURCE_DIR}/workloads/kernels/${header}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")
  file(READ "${original}" text)
  string(REPLACE "${right}" "${wrong}" text "${text}")
  file(CONFIGURE OUTPUT "faulty/workloads/kernels/${header}" CONTENT "@text@" @ONLY)
  set(name "kernels: a fault planted in ${header} fails the checks")
  add_test(NAME "${name}" COMMAND faulty-gpu-check --quick ${check})
  set_tests_properties("${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${symptom}")
endfunction()

plant_fault(trees tree_kernels.hpp "(node >> 1) ^ i" "(node >> 1) | i" "FAILED: update")
plant_fault(estimators scan_kernels.hpp "tile_maps[last - thread]" "tile_maps[thread]"
            "FAILED: advantages")
# This one reads past the end of an array.
plant_fault(rows row_kernels.hpp "row < row_count" "row <= row_count"
            "heap-buffer-overflow")

set(name "kernels: the check program passes on a GPU")
if(RLBENCH_HAS_KERNELS)
  add_test(NAME "${name}" COMMAND rlbench-gpu-check)
else()
  add_test(NAME "${name}" COMMAND sh -c "echo 'skipped: built without kernels' && exit 77")
endif()
set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
