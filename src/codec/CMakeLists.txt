target_sources(timewarp PRIVATE bits.cpp delta.cpp encode.cpp encoded.cpp field_codec.cpp hash.cpp layout.cpp
                                nan_scan.cpp outline.cpp scale.cpp)
