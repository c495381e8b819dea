# Copy this folder to start a project in C. It uses an installed timewarp.
cmake_minimum_required(VERSION 3.25)
project(plain_c LANGUAGES C CXX) # A static timewarp is linked by the C++ compiler.

if(NOT TARGET timewarp::c)
  find_package(timewarp 0.1 REQUIRED COMPONENTS c)
endif()

add_executable(plain_c main.c)
set_target_properties(plain_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(plain_c PRIVATE timewarp::c)
