# The game that the tests of sessions play too.
add_library(timewarp-test-yard STATIC yard.cpp)
target_link_libraries(timewarp-test-yard PUBLIC timewarp-test-support)
timewarp_warnings(timewarp-test-yard)

timewarp_add_tests(sync
  SOURCES entity_versions_test.cpp input_deltas_test.cpp limits_test.cpp repair_test.cpp ring_test.cpp streams_test.cpp
  LIBRARIES timewarp-test-yard)
