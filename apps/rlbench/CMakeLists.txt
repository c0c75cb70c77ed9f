find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rlbench ${sources})
# CLI11_COMPILE leaves CLI11's function bodies to cli11.cpp, so that they are compiled once.
target_compile_definitions(rlbench PRIVATE CLI11_COMPILE RLBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(rlbench PRIVATE CLI11::CLI11 rlbench::doctor
                                      rlbench::project rlbench::report)
target_link_libraries(rlbench PRIVATE rlbench::github rlbench::history rlbench::completion)
target_link_libraries(rlbench PRIVATE rlbench::html rlbench::bisect rlbench::init)
