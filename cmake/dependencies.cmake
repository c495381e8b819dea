# Finds dependencies, and names the package to install when one is missing.

function(timewarp_missing what debian_package)
  message(FATAL_ERROR "timewarp needs ${what}. On Debian or Ubuntu: apt install ${debian_package}")
endfunction()

# timewarp_require(<CMake package> <Debian package> [<version>])
macro(timewarp_require package debian_package)
  find_package(${package} ${ARGN} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    timewarp_missing(${package} ${debian_package})
  endif()
endmacro()

timewarp_require(Boost libboost-dev 1.74)
timewarp_require(cereal libcereal-dev)

# xxHash is compiled in from its header, so that programs have nothing of it to link.
find_path(TIMEWARP_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT TIMEWARP_XXHASH_INCLUDE_DIR)
  timewarp_missing(xxHash libxxhash-dev)
endif()

if(TIMEWARP_BUILD_SECURE)
  include(${CMAKE_CURRENT_LIST_DIR}/sodium.cmake)
  if(NOT TARGET libsodium::libsodium)
    timewarp_missing("libsodium, unless TIMEWARP_BUILD_SECURE is OFF" libsodium-dev)
  endif()
endif()
