# The game, and the bots and recorded pads that play it. It needs only the core library.
add_library(pitch-rules STATIC
  control/bot.cpp
  control/pad_file.cpp
  rules/balls.cpp
  rules/conditions.cpp
  rules/darts.cpp
  rules/footballers.cpp
  rules/phases.cpp
  rules/physics.cpp
  rules/rules.cpp
  rules/shields.cpp
)
target_include_directories(pitch-rules PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(pitch-rules PUBLIC timewarp::timewarp)
timewarp_warnings(pitch-rules)
