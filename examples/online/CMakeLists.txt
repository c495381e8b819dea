# Copy this folder to start a networked project of your own. It uses an installed timewarp.
cmake_minimum_required(VERSION 3.25)
project(online LANGUAGES CXX)

if(NOT TARGET timewarp::timewarp)
  find_package(timewarp 0.1 REQUIRED COMPONENTS asio secure)
endif()

add_executable(online main.cpp)
target_link_libraries(online PRIVATE timewarp::asio timewarp::secure)
