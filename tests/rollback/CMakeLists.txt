timewarp_add_tests(rollback SOURCES
  driving_test.cpp
  facts_test.cpp
  health_game.cpp
  inputs_test.cpp
  mispredictions_test.cpp
  naive_model.cpp
  promise_test.cpp
  worked_cases_test.cpp
)
