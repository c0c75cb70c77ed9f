rlbench_library(harness PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_include_directories(rlbench_harness PRIVATE include)
# Other projects compile it, so it keeps to C++20 and shows them only its public header.
set_target_properties(rlbench_harness PROPERTIES
                      CXX_STANDARD 20
                      COMPILE_FEATURES cxx_std_20
                      INTERFACE_COMPILE_FEATURES cxx_std_20
                      INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
