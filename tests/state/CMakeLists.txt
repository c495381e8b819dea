timewarp_add_tests(state BRIEF SOURCES backends_test.cpp guide_test.cpp hero_game.cpp machines_test.cpp
  property_test.cpp rollback_test.cpp transitions_test.cpp)
