timewarp_add_tests(record BRIEF SOURCES orchard.cpp recording_test.cpp clip_test.cpp files_test.cpp limits_test.cpp
                                  large_files_test.cpp peer_test.cpp report_test.cpp)
target_compile_definitions(test-record PRIVATE
  FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" OUTPUT_DIR="${CMAKE_CURRENT_BINARY_DIR}")
