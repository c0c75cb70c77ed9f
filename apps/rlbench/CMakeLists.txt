find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rlbench ${sources})
# CLI11_COMPILE leaves CLI11's function bodies to cli11.cpp, so that they are compiled once.
target_compile_definitions(rlbench PRIVATE CLI11_COMPILE RLBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  rlbench PRIVATE CLI11::CLI11 rlbench::bisect rlbench::completion rlbench::doctor rlbench::github
                  rlbench::history rlbench::html rlbench::init rlbench::profile rlbench::project
                  rlbench::report)
