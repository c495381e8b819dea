timewarp_add_tests(codec SOURCES bits_test.cpp compare_test.cpp forms_test.cpp quantised_test.cpp types_test.cpp)
