rlbench_library(devices PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
