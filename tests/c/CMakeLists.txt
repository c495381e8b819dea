timewarp_add_tests(c BRIEF SOURCES c_test.cpp LIBRARIES timewarp::c timewarp::secure)
