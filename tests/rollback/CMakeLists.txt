timewarp_add_tests(rollback SOURCES health_game.cpp worked_cases_test.cpp)
