timewarp_add_tests(base SOURCES base_test.cpp processor_test.cpp)
