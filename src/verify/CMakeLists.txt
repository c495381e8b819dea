target_sources(timewarp PRIVATE desync.cpp differences.cpp frame_trace.cpp likely_cause.cpp newcomer.cpp
  sync_test.cpp words.cpp)
