rlbench_library(revision PUBLIC rlbench::error rlbench::files rlbench::process rlbench::progress
                PRIVATE boost_headers)

# The CLI carries scripts/environment, so that it works after the checkout is deleted.
set(script "${PROJECT_SOURCE_DIR}/scripts/environment")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
file(READ "${script}" script_text)
file(CONFIGURE OUTPUT environment_script.inc CONTENT "R\"script(@script_text@)script\"\n" @ONLY)
target_include_directories(rlbench_revision PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
