target_sources(timewarp PRIVATE desync.cpp differences.cpp likely_cause.cpp words.cpp)
