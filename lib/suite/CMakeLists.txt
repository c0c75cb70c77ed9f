find_package(tomlplusplus REQUIRED)
rlbench_library(suite PUBLIC rlbench::devices rlbench::process
                PRIVATE rlbench::progress rlbench::results nlohmann_json::nlohmann_json
                        tomlplusplus::tomlplusplus)

# The CLI carries the pytest plugin, and writes it out for the user's Python.
set(plugin "${CMAKE_CURRENT_SOURCE_DIR}/plugin")
file(GLOB_RECURSE plugin_files CONFIGURE_DEPENDS RELATIVE "${plugin}" "${plugin}/*.py")
set(entries "")
foreach(file IN LISTS plugin_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${plugin}/${file}")
  file(READ "${plugin}/${file}" text)
  string(APPEND entries "PluginFile{.path = \"${file}\", .text = R\"python(${text})python\"},\n")
endforeach()
file(CONFIGURE OUTPUT pytest_plugin.inc CONTENT "@entries@" @ONLY)
target_include_directories(rlbench_suite PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
