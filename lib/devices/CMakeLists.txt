rlbench_library(devices PUBLIC rlbench::process PRIVATE ${CMAKE_DL_LIBS})
