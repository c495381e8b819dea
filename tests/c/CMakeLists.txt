timewarp_add_tests(c SOURCES c_test.cpp LIBRARIES timewarp::c timewarp::secure)
