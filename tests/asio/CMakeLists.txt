timewarp_add_tests(asio SOURCES udp_transport_test.cpp LIBRARIES timewarp::asio)
