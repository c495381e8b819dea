timewarp_add_tests(world SOURCES many_rows_test.cpp world_test.cpp)
