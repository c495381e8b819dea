target_sources(timewarp PRIVATE game.cpp locals.cpp rules.cpp simulation.cpp step.cpp)
