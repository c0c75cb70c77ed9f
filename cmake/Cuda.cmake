# Enables CUDA as RLBENCH_KERNELS says, and sets RLBENCH_HAS_KERNELS.

set(RLBENCH_HAS_KERNELS OFF)
if(RLBENCH_KERNELS AND NOT PROJECT_IS_TOP_LEVEL)
  # A language is for the outermost project to enable, with the settings that it wants.
  if(CMAKE_CUDA_COMPILER_LOADED AND "cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    set(RLBENCH_HAS_KERNELS ON)
  elseif(NOT RLBENCH_KERNELS STREQUAL "AUTO")
    message(FATAL_ERROR "RLBENCH_KERNELS is ${RLBENCH_KERNELS}, but the project that includes "
                        "rlbench has no CUDA with C++20. Call enable_language(CUDA) first.")
  endif()
elseif(RLBENCH_KERNELS)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Later cards compile the PTX of sm_90 when they load it.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
  else()
    # The next configuration looks again.
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  if("cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    set(RLBENCH_HAS_KERNELS ON)
  elseif(RLBENCH_KERNELS STREQUAL "AUTO")
    message(STATUS "No nvcc that works with this compiler: building without CUDA kernels")
  else()
    message(FATAL_ERROR "RLBENCH_KERNELS is ${RLBENCH_KERNELS}, but there is no nvcc that compiles "
                        "C++20 with ${CMAKE_CXX_COMPILER}. Put nvcc 13 on PATH, or name it in "
                        "CUDACXX.")
  endif()
endif()

# For a target of .cu files alone. It replaces the C++ options, which nvcc does not know.
function(rlbench_cuda_options target)
  set(options --expt-relaxed-constexpr -D_GLIBCXX_NO_ASSERTIONS -Xcompiler=-Wall,-Wextra
              -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  if(RLBENCH_WERROR)
    list(APPEND options --Werror=all-warnings -Xptxas=--warning-as-error)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options}" CUDA_STANDARD 20
                        CUDA_STANDARD_REQUIRED ON)
endfunction()
