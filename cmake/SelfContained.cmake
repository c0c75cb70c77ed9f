# Links the C++ library and fmt into the tool, so that it outlives the environment that built it.
# Only the link differs: the objects are those of any other build. Sets RLBENCH_STANDS_ALONE.

set(RLBENCH_STANDS_ALONE OFF)
# The sanitizers' libraries are shared, and stand in front of a shared C++ library.
if(RLBENCH_SELF_CONTAINED AND NOT RLBENCH_SANITIZERS)
  set(RLBENCH_STANDS_ALONE ON)
  target_link_options(rlbench PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
  get_target_property(fmt_type fmt::fmt TYPE)
  if(fmt_type STREQUAL "SHARED_LIBRARY")
    target_sources(rlbench PRIVATE "${CMAKE_CURRENT_LIST_DIR}/fmt_bodies.cpp")
  endif()
endif()
