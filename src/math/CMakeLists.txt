target_sources(timewarp PRIVATE random.cpp trigonometry.cpp)
