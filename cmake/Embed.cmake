# Gives `target` the function of lib/text/embedded.hpp. The remaining arguments are patterns from the
# project's root, which match in folders below too.
function(rlbench_embed target)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  set(entries "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${name}")
    file(READ "${PROJECT_SOURCE_DIR}/${name}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded.cpp @ONLY CONTENT [[
#include "lib/text/embedded.hpp"

const std::map<std::string_view, std::string_view>& rlbench::text::embedded_files() {
  static const std::map<std::string_view, std::string_view> files{@entries@};
  return files;
}
]])
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
endfunction()
