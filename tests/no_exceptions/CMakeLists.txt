# An ordinary build compiles this too; the no-exceptions preset is the one that proves something.
add_executable(test-no-exceptions main.cpp)
target_link_libraries(test-no-exceptions PRIVATE timewarp::timewarp Boost::headers)
timewarp_warnings(test-no-exceptions)
