include_guard(GLOBAL)

# Lets the sources of `target` include each file of the current folder that the remaining arguments
# name as a string literal: "page.css.inc" for page.css.
function(rlbench_embed target)
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
    file(READ ${name} text)
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
