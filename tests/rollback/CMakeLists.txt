timewarp_add_tests(rollback SOURCES
  health_game.cpp
  naive_model.cpp
  promise_test.cpp
  worked_cases_test.cpp
)
