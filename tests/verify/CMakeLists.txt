timewarp_add_tests(verify SOURCES desync_test.cpp sync_test_test.cpp)
