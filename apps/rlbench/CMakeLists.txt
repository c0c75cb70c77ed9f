find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(rlbench ${sources})
# As one unit, so that CLI11 is compiled once.
set_target_properties(rlbench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                         UNITY_BUILD_RELOCATABLE ON)
target_link_libraries(rlbench PRIVATE CLI11::CLI11 rlbench::tool)
