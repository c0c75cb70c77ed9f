rlbench_library(history PUBLIC rlbench::report rlbench::revision)

# The CLI carries the dashboard, and writes it beside a history that has none.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS dashboard.html)
file(READ dashboard.html page)
file(CONFIGURE OUTPUT dashboard.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(rlbench_history PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
