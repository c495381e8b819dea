# Copy this folder to start a project of your own, and configure it with -DTIMEWARP_SOURCE=<the checkout>.
cmake_minimum_required(VERSION 3.25)
project(minimal LANGUAGES CXX)

if(NOT TARGET timewarp::timewarp)
  set(TIMEWARP_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of timewarp")
  add_subdirectory(${TIMEWARP_SOURCE} timewarp EXCLUDE_FROM_ALL)
endif()

add_executable(minimal main.cpp)
target_link_libraries(minimal PRIVATE timewarp::timewarp)
