target_sources(timewarp PRIVATE fail.cpp files.cpp log.cpp status.cpp)
target_sources(timewarp PRIVATE pool.cpp)
