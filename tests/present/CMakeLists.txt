timewarp_add_tests(present BRIEF SOURCES
  scene.cpp smoothing_test.cpp effects_test.cpp existence_test.cpp session_test.cpp)
