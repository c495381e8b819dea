target_sources(timewarp PRIVATE fixed.cpp float_check.cpp random.cpp trigonometry.cpp)
