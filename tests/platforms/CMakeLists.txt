# Part of the tests, and also a project of its own, which compiles only the layers that a replay needs.
cmake_minimum_required(VERSION 3.25)
project(platforms LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  if(CMAKE_CROSSCOMPILING)
    # Boost, Cereal and xxHash are headers alone, so the host's do, as long as its C library's come last.
    list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
    add_compile_options(-idirafter /usr/include)
  endif()
  set(TIMEWARP_REPLAY_LAYERS_ONLY ON)
  set(TIMEWARP_BUILD_SECURE OFF)
  add_subdirectory(../.. timewarp)
endif()

add_executable(test-platforms main.cpp)
target_link_libraries(test-platforms PRIVATE timewarp::timewarp $<TARGET_NAME_IF_EXISTS:Boost::headers>)
timewarp_warnings(test-platforms)

foreach(command record check stray)
  add_test(NAME "platforms: ${command}" COMMAND test-platforms ${command} match.twr)
  set_tests_properties("platforms: ${command}" PROPERTIES LABELS platforms TIMEOUT 300)
endforeach()
set_tests_properties("platforms: record" PROPERTIES FIXTURES_SETUP match)
set_tests_properties("platforms: check" "platforms: stray" PROPERTIES FIXTURES_REQUIRED match)
set_tests_properties("platforms: stray" PROPERTIES PASS_REGULAR_EXPRESSION "test-platforms: .*Body")
