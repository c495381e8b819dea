target_sources(timewarp PRIVATE bits.cpp delta.cpp encoded.cpp hash.cpp)
