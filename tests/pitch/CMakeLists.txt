timewarp_add_tests(pitch
  SOURCES
    pad_file_test.cpp
    rules_test.cpp
  LIBRARIES pitch-rules)
