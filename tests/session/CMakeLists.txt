timewarp_add_tests(session
  SOURCES arena.cpp clock_test.cpp exceptions_test.cpp faults_test.cpp guide_test.cpp inputs_test.cpp
          large_worlds_test.cpp lean_edits_test.cpp lean_test.cpp lifecycle_test.cpp limits_test.cpp
          matches_test.cpp mishaps_test.cpp soak_test.cpp state_test.cpp wide_inputs_test.cpp
  LIBRARIES timewarp-test-yard timewarp::secure)
