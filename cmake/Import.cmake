# The libraries under the workloads, for the build and for the installed package alike. Their own
# CMake files would probe for CUDA and OpenGL and link all that they ship.

# Makes the imported `target`, unless it exists, from a shared library and the folder that holds
# `header`; the remaining arguments are its properties. If either is missing, adds to `absent`.
function(_rlbench_import target library header)
  if(TARGET ${target})
    return()
  endif()
  find_library(RLBENCH_${library}_LIBRARY ${library})
  find_path(RLBENCH_${library}_INCLUDE_DIR ${header})
  if(NOT RLBENCH_${library}_LIBRARY OR NOT RLBENCH_${library}_INCLUDE_DIR)
    set(absent ${absent} lib${library} PARENT_SCOPE)
    return()
  endif()
  add_library(${target} SHARED IMPORTED)
  set_target_properties(${target} PROPERTIES
                        IMPORTED_LOCATION "${RLBENCH_${library}_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${RLBENCH_${library}_INCLUDE_DIR}" ${ARGN})
endfunction()

# Points the search for MuJoCo at its Python package, if LibTorch's environment has one: the
# library in it has no name that find_library would try. Sets `hint` where it cannot be used.
function(_rlbench_prefer_mujoco_wheel hint)
  find_library(RLBENCH_c10_LIBRARY c10)
  if(RLBENCH_mujoco_LIBRARY OR NOT RLBENCH_c10_LIBRARY)
    return()
  endif()
  get_filename_component(folder "${RLBENCH_c10_LIBRARY}" DIRECTORY)
  file(GLOB libraries "${folder}/python3.*/site-packages/mujoco/libmujoco.so.*")
  if(NOT libraries)
    return()
  endif()
  set(RLBENCH_CPUINFO /proc/cpuinfo CACHE FILEPATH "Describes the processor that runs the workloads")
  # Only x86 processors have a line of this name.
  file(STRINGS "${RLBENCH_CPUINFO}" flags REGEX "^flags" LIMIT_COUNT 1)
  if(flags AND NOT "${flags} " MATCHES " avx ")
    string(CONCAT text " This processor lacks AVX, which PyPI's build of MuJoCo needs: there, "
                       "add conda-forge's libmujoco of the same version.")
    set(${hint} "${text}" PARENT_SCOPE)
    return()
  endif()
  list(GET libraries 0 library)
  get_filename_component(library "${library}" REALPATH)
  get_filename_component(package "${library}" DIRECTORY)
  set(RLBENCH_mujoco_LIBRARY "${library}" CACHE FILEPATH "MuJoCo's library" FORCE)
  set(RLBENCH_mujoco_INCLUDE_DIR "${package}/include" CACHE PATH "MuJoCo's headers" FORCE)
endfunction()

# Sets `complaint` to sentences about what cannot be found, or to "".
function(rlbench_import_for_workloads complaint)
  set(absent "")
  set(mujoco_hint "")
  _rlbench_prefer_mujoco_wheel(mujoco_hint)
  # Leaves out mjsan.h. Under AddressSanitizer it assumes an instrumented MuJoCo, and GCC rejects it.
  _rlbench_import(mujoco::mujoco mujoco mujoco/mujoco.h
                  INTERFACE_COMPILE_DEFINITIONS MUJOCO_INCLUDE_MJSAN_H_)
  _rlbench_import(egl::egl EGL EGL/egl.h)
  _rlbench_import(sentencepiece::sentencepiece sentencepiece sentencepiece_processor.h)
  _rlbench_import(sentencepiece::train sentencepiece_train sentencepiece_trainer.h)
  # LibTorch's tensor type and allocator are in c10. Its operators are in torch_cpu, which is slow
  # to load, so only code that calls one links it.
  _rlbench_import(torch::c10 c10 c10/core/TensorImpl.h)
  _rlbench_import(torch::cpu torch_cpu ATen/core/Tensor.h INTERFACE_LINK_LIBRARIES torch::c10)

  if(absent)
    list(JOIN absent ", " absent)
    string(CONCAT text "rlbench's workloads need these libraries and their headers: ${absent}. "
                       "Build in the conda environment that rlbench's environment.yml describes."
                       "${mujoco_hint}")
    set(${complaint} "${text}" PARENT_SCOPE)
    return()
  endif()
  set(${complaint} "" PARENT_SCOPE)

  # Nothing names a symbol of the CUDA backend, which registers itself when it is loaded.
  get_filename_component(folder "${RLBENCH_torch_cpu_LIBRARY}" DIRECTORY)
  if(EXISTS "${folder}/libtorch_cuda.so")
    target_link_libraries(torch::cpu INTERFACE
                          "-Wl,--push-state,--no-as-needed,${folder}/libtorch_cuda.so,--pop-state")
  endif()
endfunction()
