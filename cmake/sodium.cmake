# Defines libsodium::libsodium if libsodium is found. Both the build and the installed package use this.

if(NOT TARGET libsodium::libsodium)
  find_package(libsodium CONFIG QUIET) # Conan writes one. libsodium itself has none.
endif()
if(NOT TARGET libsodium::libsodium)
  find_path(TIMEWARP_SODIUM_INCLUDE_DIR sodium.h)
  find_library(TIMEWARP_SODIUM_LIBRARY NAMES sodium libsodium)
  if(TIMEWARP_SODIUM_INCLUDE_DIR AND TIMEWARP_SODIUM_LIBRARY)
    add_library(libsodium::libsodium UNKNOWN IMPORTED)
    set_target_properties(libsodium::libsodium PROPERTIES
      IMPORTED_LOCATION ${TIMEWARP_SODIUM_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${TIMEWARP_SODIUM_INCLUDE_DIR})
  endif()
endif()
