timewarp_add_tests(world SOURCES world_test.cpp)
