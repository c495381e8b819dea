target_sources(timewarp PRIVATE graph.cpp machine.cpp pass.cpp state_machines.cpp)
