# A user's project, which scripts/check-package.sh copies out of the checkout with three of the examples.
# It takes timewarp from TIMEWARP_GIT_URL, from TIMEWARP_SOURCE, or else from an installed package.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)

set(build_type "${CMAKE_BUILD_TYPE}")
if(TIMEWARP_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(timewarp GIT_REPOSITORY ${TIMEWARP_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(timewarp)
elseif(TIMEWARP_SOURCE)
  add_subdirectory(${TIMEWARP_SOURCE} timewarp)
else()
  find_package(timewarp 0.1 REQUIRED)
endif()

foreach(part timewarp asio secure c)
  if(NOT TARGET timewarp::${part})
    message(FATAL_ERROR "There is no timewarp::${part}")
  endif()
endforeach()
if(NOT "${CMAKE_BUILD_TYPE}" STREQUAL build_type OR DEFINED CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  message(FATAL_ERROR "timewarp changed this project's settings")
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_subdirectory(minimal)
add_subdirectory(online)
add_subdirectory(c)
