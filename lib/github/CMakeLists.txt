find_package(CURL REQUIRED)
rlbench_library(github PUBLIC rlbench::report rlbench::revision PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(rlbench_github SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_compile_definitions(rlbench_github PRIVATE RLBENCH_VERSION="${PROJECT_VERSION}")
