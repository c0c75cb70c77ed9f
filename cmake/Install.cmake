# What `cmake --install` and CPack take, as the components cli, harness and workloads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Not under lib or lib64: which of those find_package searches depends on the distribution.
set(RLBENCH_PACKAGE_DIR "${CMAKE_INSTALL_DATADIR}/cmake/rlbench")
set(RLBENCH_DATA_DIR "${CMAKE_INSTALL_DATADIR}/rlbench")

if(RLBENCH_CLI)
  install(TARGETS rlbench COMPONENT cli)
  if(RLBENCH_STANDS_ALONE)
    # conda's compiler adds a path into its environment, of which CMake knows nothing.
    install(CODE "
      set(bin \"${CMAKE_INSTALL_BINDIR}\")
      get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
      cmake_path(ABSOLUTE_PATH bin BASE_DIRECTORY \"\${prefix}\")
      file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${bin}/rlbench\")" COMPONENT cli)
  endif()

  install(DIRECTORY examples/tutorial examples/environment DESTINATION "${RLBENCH_DATA_DIR}"
          COMPONENT cli PATTERN __pycache__ EXCLUDE)

  set(completions "${PROJECT_BINARY_DIR}/completions")
  file(MAKE_DIRECTORY "${completions}")
  add_custom_command(OUTPUT "${completions}/rlbench" "${completions}/_rlbench"
                     COMMAND rlbench completion bash > rlbench
                     COMMAND rlbench completion zsh > _rlbench
                     WORKING_DIRECTORY "${completions}" DEPENDS rlbench VERBATIM)
  add_custom_target(rlbench_completions ALL
                    DEPENDS "${completions}/rlbench" "${completions}/_rlbench")
  install(FILES "${completions}/rlbench" COMPONENT cli
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES "${completions}/_rlbench" COMPONENT cli
          DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
endif()

# The harness goes as source, with the one library that it includes, for the user's compiler to
# build. An archive of objects would link only with a C++ library as new as ours.
file(GLOB harness_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" lib/harness/*.cpp)
file(GLOB harness_files CONFIGURE_DEPENDS lib/harness/*.?pp)
find_path(RLBENCH_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED
          HINTS "${nlohmann_json_DIR}/../../../include")
install(FILES ${harness_files} DESTINATION "${RLBENCH_DATA_DIR}/src/lib/harness" COMPONENT harness)
install(DIRECTORY "${RLBENCH_JSON_INCLUDE_DIR}/nlohmann" DESTINATION "${RLBENCH_DATA_DIR}/src"
        COMPONENT harness)
install(DIRECTORY lib/harness/include/ TYPE INCLUDE COMPONENT harness)
install(FILES LICENSE cmake/NOTICES TYPE DOC COMPONENT harness)

configure_package_config_file(cmake/rlbench-config.cmake.in package/rlbench-config.cmake
                              INSTALL_DESTINATION "${RLBENCH_PACKAGE_DIR}"
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR RLBENCH_DATA_DIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# The interfaces only ever gain things.
write_basic_package_version_file(package/rlbench-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/package/rlbench-config.cmake"
              "${PROJECT_BINARY_DIR}/package/rlbench-config-version.cmake"
        DESTINATION "${RLBENCH_PACKAGE_DIR}" COMPONENT harness)

if(RLBENCH_WORKLOADS)
  include("${CMAKE_CURRENT_LIST_DIR}/InstallWorkloads.cmake")
endif()

# The archive leaves out the workloads, which are of no use away from their environment.
if(RLBENCH_STANDS_ALONE)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "rlbench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CHECKSUM SHA256)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" rlbench cli /
                                   "${PROJECT_BINARY_DIR}" rlbench harness /)
  include(CPack)
endif()
