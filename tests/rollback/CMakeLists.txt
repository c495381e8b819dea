timewarp_add_tests(rollback SOURCES
  allocation_test.cpp
  driving_test.cpp
  facts_test.cpp
  final_snapshots_test.cpp
  health_game.cpp
  history_test.cpp
  inputs_test.cpp
  lives_test.cpp
  mispredictions_test.cpp
  naive_model.cpp
  out_of_memory_test.cpp
  predictions_test.cpp
  promise_test.cpp
  worked_cases_test.cpp
)

if(TARGET minimal)
  add_test(NAME "rollback: the minimal example prints its correction" COMMAND minimal)
  set_tests_properties("rollback: the minimal example prints its correction" PROPERTIES
    LABELS rollback PASS_REGULAR_EXPRESSION "Correction: x = 10 -> 6 at frame 10")
endif()
