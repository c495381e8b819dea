# Copy this folder to start a project of your own. It uses the checkout that -DTIMEWARP_SOURCE names, or else
# an installed timewarp.
cmake_minimum_required(VERSION 3.25)
project(minimal LANGUAGES CXX)

if(NOT TARGET timewarp::timewarp)
  set(TIMEWARP_SOURCE "" CACHE PATH "A checkout of timewarp")
  if(TIMEWARP_SOURCE)
    add_subdirectory(${TIMEWARP_SOURCE} timewarp)
  else()
    find_package(timewarp 0.1 REQUIRED)
  endif()
endif()

add_executable(minimal main.cpp)
target_link_libraries(minimal PRIVATE timewarp::timewarp)
