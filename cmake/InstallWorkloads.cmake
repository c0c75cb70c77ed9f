# The component `workloads`: static libraries, their headers, and the MJCF models.

get_property(folders DIRECTORY workloads PROPERTY SUBDIRECTORIES)
list(TRANSFORM folders REPLACE ".*/" "")
list(REMOVE_ITEM folders benchmarks)
# Headers include each other by their paths in the checkout, so those are kept below this folder.
set(headers "${CMAKE_INSTALL_INCLUDEDIR}/rlbench")

foreach(name IN LISTS folders ITEMS error files kernel_runtime workloads)
  set_target_properties(rlbench_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS rlbench_${name} EXPORT rlbench_workloads
          ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}/rlbench" COMPONENT workloads
          INCLUDES DESTINATION "${headers}")
endforeach()

list(TRANSFORM folders PREPEND workloads/)
foreach(folder IN LISTS folders ITEMS lib/error lib/files)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.hpp)
  install(FILES ${files} DESTINATION "${headers}/${folder}" COMPONENT workloads)
endforeach()

install(DIRECTORY "${rlbench_MODELS_DIR}/" DESTINATION "${RLBENCH_DATA_DIR}/models"
        COMPONENT workloads)

if(RLBENCH_HAS_KERNELS)
  # CMake adds CUDA's runtime by itself only in a project that enables the language.
  target_link_libraries(rlbench_kernel_runtime INTERFACE
                        "$<INSTALL_INTERFACE:rlbench::cudart;${CMAKE_DL_LIBS};rt;Threads::Threads>")
endif()
configure_file(cmake/rlbench-workloads.cmake.in package/rlbench-workloads.cmake @ONLY)
install(FILES cmake/Import.cmake "${PROJECT_BINARY_DIR}/package/rlbench-workloads.cmake"
        DESTINATION "${RLBENCH_PACKAGE_DIR}" COMPONENT workloads)
install(EXPORT rlbench_workloads NAMESPACE rlbench:: FILE rlbench-targets.cmake
        DESTINATION "${RLBENCH_PACKAGE_DIR}" COMPONENT workloads)
