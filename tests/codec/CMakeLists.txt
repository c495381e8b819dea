timewarp_add_tests(codec SOURCES bits_test.cpp types_test.cpp)
