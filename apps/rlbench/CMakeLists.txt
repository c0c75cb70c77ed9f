find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(rlbench ${sources})
rlbench_compile_together(rlbench)
target_compile_options(rlbench PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(rlbench PRIVATE CLI11::CLI11 rlbench::tool)
