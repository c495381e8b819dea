target_sources(timewarp PRIVATE fail.cpp log.cpp status.cpp)
