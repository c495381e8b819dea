cmake_minimum_required(VERSION 3.25)
project(timewarp VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Server-authoritative client prediction with whole-world rollback")

option(TIMEWARP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TIMEWARP_BUILD_EXAMPLES "Build the demo and the examples" ${PROJECT_IS_TOP_LEVEL})
option(TIMEWARP_BUILD_BENCH "Build timewarp-bench" ${PROJECT_IS_TOP_LEVEL})
option(TIMEWARP_WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
if(TIMEWARP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TIMEWARP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
