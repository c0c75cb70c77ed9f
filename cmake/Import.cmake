# Makes the imported `target` from a shared library and the folder that holds `header`.
# The packages' own CMake files would probe for CUDA and OpenGL and link all that they ship.
function(rlbench_import target library header)
  find_library(RLBENCH_${library}_LIBRARY ${library} REQUIRED)
  find_path(RLBENCH_${library}_INCLUDE_DIR ${header} REQUIRED)
  add_library(${target} SHARED IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES
                        IMPORTED_LOCATION "${RLBENCH_${library}_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${RLBENCH_${library}_INCLUDE_DIR}")
endfunction()
