# Installs the libraries as a CMake package that can be moved, and describes its archive to CPack.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/timewarp)

install(TARGETS ${timewarp_libraries} EXPORT timewarp INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/timewarp TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/timewarp)
install(EXPORT timewarp NAMESPACE timewarp:: FILE timewarp-targets.cmake DESTINATION ${package_folder})

get_target_property(timewarp_library_type timewarp TYPE)
configure_file(cmake/timewarp-config.cmake.in package/timewarp-config.cmake @ONLY)
write_basic_package_version_file(package/timewarp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/sodium.cmake ${PROJECT_BINARY_DIR}/package/timewarp-config.cmake
              ${PROJECT_BINARY_DIR}/package/timewarp-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /\\.git ${PROJECT_SOURCE_DIR}/build/ ${PROJECT_BINARY_DIR}/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
