timewarp_require(doctest doctest-dev)
include(${doctest_DIR}/doctest.cmake)

add_library(timewarp-test-support STATIC support/main.cpp)
target_include_directories(timewarp-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(timewarp-test-support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(timewarp-test-support PUBLIC timewarp::timewarp doctest::doctest Boost::headers)

add_subdirectory(base)
add_subdirectory(codec)
add_subdirectory(math)
add_subdirectory(net)
add_subdirectory(asio)
add_subdirectory(secure)
