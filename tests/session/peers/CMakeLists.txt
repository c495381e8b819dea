timewarp_add_tests(peers
  SOURCES bad_bytes_test.cpp desync_test.cpp limits_test.cpp membership_test.cpp party.cpp play_test.cpp
          spectator_test.cpp
  LIBRARIES timewarp::secure)
