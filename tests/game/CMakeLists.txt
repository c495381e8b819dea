find_package(Threads REQUIRED)
timewarp_add_tests(game BRIEF SOURCES game_test.cpp limits_test.cpp locals_test.cpp LIBRARIES Threads::Threads)
