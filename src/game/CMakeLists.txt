target_sources(timewarp PRIVATE call_system.cpp game.cpp locals.cpp rules.cpp simulation.cpp step.cpp)
