target_sources(timewarp PRIVATE fail.cpp files.cpp log.cpp pool.cpp processor.cpp status.cpp)
