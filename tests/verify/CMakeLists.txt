timewarp_add_tests(verify BRIEF SOURCES desync_test.cpp grids_test.cpp sync_test_test.cpp)
